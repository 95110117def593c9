#include "aie/sim/kernel_copy.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

InputError unloadable(const fs::path& library, std::string_view reason) {
  return InputError({.rule = "SIM005",
                     .where = display_path(library),
                     .what = sformat("cannot load this kernel library: {}", reason),
                     .fix = "restore the file, or make the release again"});
}

}  // namespace

KernelCopy::KernelCopy(const fs::path& library) : library_(library) {
  // The loader shares a file that it has loaded before, so each copy is a file of its own, in memory.
  // It stays open: the loader goes by name too, and a debugger reads it through that name.
  const std::string bytes = read_file(library);
  descriptor_ = memfd_create("kernel", MFD_CLOEXEC);
  if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    throw unloadable(library, std::generic_category().message(errno));
  }
  handle_ = dlopen(sformat("/proc/{}/fd/{}", getpid(), descriptor_).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ != nullptr) table_ = static_cast<const abi::Kernel*>(dlsym(handle_, abi::kKernelTable));
  if (table_ == nullptr) throw unloadable(library, dlerror());

  Dl_info info{};
  dladdr(table_, &info);
  auto* base = static_cast<std::byte*>(info.dli_fbase);
  const auto* header = static_cast<const Elf64_Ehdr*>(info.dli_fbase);
  std::uint64_t statics_begin = 0;
  std::uint64_t end = 0;
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(base + header->e_phoff), header->e_phnum)) {
    const std::uint64_t segment_end = segment.p_vaddr + segment.p_memsz;
    // The writable segment comes last, and starts with what the loader makes read-only.
    if (segment.p_type == PT_LOAD) end = segment_end;
    if (segment.p_type == PT_LOAD) statics_begin = std::max(statics_begin, segment.p_vaddr);
    if (segment.p_type == PT_GNU_RELRO) statics_begin = std::max(statics_begin, segment_end);
  }
  image_ = {base, end};
  statics_ = {base + std::min(statics_begin, end), base + end};
  fresh_statics_.assign(statics_.begin(), statics_.end());
}

KernelCopy::~KernelCopy() {
  dlclose(handle_);
  close(descriptor_);
}

void KernelCopy::reset_statics() {
  std::ranges::copy(fresh_statics_, statics_.begin());
}

std::string KernelCopy::locate(std::span<const void* const> addresses) const {
  std::vector<std::string> offsets;
  for (const void* address : addresses) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(image_.data());
    if (offset < image_.size()) offsets.push_back(sformat("{:#x}", offset));
  }
  return offsets.empty() ? "" : sformat("{}+{}", library_.string(), join(offsets, ","));
}

}  // namespace opsmith::aie
