#pragma once
#include <span>
#include <string>
#include <vector>

#include "aie/device/opsmith/core_abi.h"
#include "base/files.h"

namespace opsmith::aie {

/// One core's own loaded copy of a kernel library, and so its own statics.
class KernelCopy {
 public:
  /// Throws InputError SIM005 if the library cannot be loaded.
  explicit KernelCopy(const fs::path& library);
  KernelCopy(const KernelCopy&) = delete;
  KernelCopy& operator=(const KernelCopy&) = delete;
  ~KernelCopy();

  [[nodiscard]] const abi::Kernel& kernel(std::size_t entry) const { return table_[entry]; }

  /// Returns the statics to their state after loading, as reloading the core's program does.
  void reset_statics();

  /// "library+0x12,0x34" for those of `addresses` that lie in this copy, in the form that
  /// aie/build/source_lines.h turns into a file and line.
  [[nodiscard]] std::string locate(std::span<const void* const> addresses) const;

 private:
  fs::path library_;
  int descriptor_ = -1;
  void* handle_ = nullptr;
  const abi::Kernel* table_ = nullptr;
  std::span<const std::byte> image_;
  std::span<std::byte> statics_;
  std::vector<std::byte> fresh_statics_;
};

}  // namespace opsmith::aie
