// Preloaded, it makes a program meet a mishap at a chosen change to the file system.
//
// MISHAP_PROGRAM  the program's name
// MISHAP_BELOW    only changes to paths that hold this text count
// MISHAP_AT       the number of the change, from 1
// MISHAP          "kill": SIGKILL before that change; "full": from then on the disk has no room;
//                 "nfs": as "kill", on a file system that cannot exchange two names
// MISHAP_TALLY    a file that gets one byte for each change

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool is_set_to(const char* variable, const char* text) {
  return std::strcmp(std::getenv(variable), text) == 0;
}

/// Counts a change of `path`, and returns whether the disk is full.
bool meets_full_disk(const char* path) {
  if (!is_set_to("MISHAP_PROGRAM", program_invocation_short_name)) return false;
  if (std::strstr(path, std::getenv("MISHAP_BELOW")) == nullptr) return false;
  const int tally = open(std::getenv("MISHAP_TALLY"), O_WRONLY | O_APPEND);
  syscall(SYS_write, tally, ".", 1);
  const off_t changes = lseek(tally, 0, SEEK_CUR);
  close(tally);
  if (changes < std::strtol(std::getenv("MISHAP_AT"), nullptr, 10)) return false;
  if (!is_set_to("MISHAP", "full")) std::raise(SIGKILL);
  errno = ENOSPC;
  return true;
}

bool meets_full_disk(int descriptor) {
  char link[32];
  char path[4096] = {};
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  const bool is_on_disk =
      readlink(link, path, sizeof path - 1) > 0 && path[0] == '/' && std::strstr(path, "/memfd:") != path;
  return is_on_disk && meets_full_disk(path);
}

}  // namespace

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t count) {
  return meets_full_disk(descriptor) ? -1 : REAL(write)(descriptor, bytes, count);
}

ssize_t writev(int descriptor, const iovec* parts, int count) {
  return meets_full_disk(descriptor) ? -1 : REAL(writev)(descriptor, parts, count);
}

int mkdir(const char* path, mode_t mode) {
  return access(path, F_OK) != 0 && meets_full_disk(path) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char* from, const char* to) noexcept {
  return meets_full_disk(to) ? -1 : REAL(rename)(from, to);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  if (is_set_to("MISHAP", "nfs")) {
    errno = EINVAL;
    return -1;
  }
  return meets_full_disk(to) ? -1 : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

// Removing needs no room.
int unlinkat(int folder, const char* name, int flags) noexcept {
  if (!is_set_to("MISHAP", "full")) meets_full_disk(folder);
  return REAL(unlinkat)(folder, name, flags);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
