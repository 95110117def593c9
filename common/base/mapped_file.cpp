#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace opsmith {

SharedBytes map_file(const fs::path& path) {
  std::error_code no_size;
  const std::size_t size = fs::file_size(path, no_size);
  const int descriptor = no_size ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* address = descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (descriptor >= 0) close(descriptor);
  if (address == MAP_FAILED) {
    // An empty file or a pipe; for anything else read_file says what is wrong.
    const auto contents = std::make_shared<const std::string>(read_file(path));
    return {contents, *contents};
  }
  return {std::shared_ptr<void>(address, [size](void* start) { munmap(start, size); }),
          {static_cast<const char*>(address), size}};
}

}  // namespace opsmith
