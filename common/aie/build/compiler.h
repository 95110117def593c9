#pragma once
#include <string>
#include <vector>

#include "aie/plan/instance.h"
#include "base/cache.h"
#include "base/process.h"

// The host compiler, set up for kernels.
namespace opsmith::aie {

/// The x86-64 level that kernels and a release's library are built for: AVX2 and FMA, from 2013 on.
inline constexpr std::string_view kCpuBaseline = "x86-64-v3";

enum class Flavor {
  /// Optimised; what a release ships.
  Fast,
  /// With sanitizer hooks on every access.
  Memcheck,
  /// Unoptimised, with all that a debugger needs.
  Debug,
  /// Counts the operations that the device would do, for the cost model.
  Counted,
};

struct KernelTarget {
  Architecture architecture = Architecture::Aie2ps;
  Flavor flavor = Flavor::Fast;
};

/// The flags that compile a kernel for `target`, without input and output.
[[nodiscard]] std::vector<std::string> compile_flags(const KernelTarget& target);
/// After the fast flavor's, these drop the calls that the device's compiler would: those under __X86SIM__,
/// and those that only the passes which that flavor spares can prove dead.
[[nodiscard]] std::vector<std::string> device_view_flags();
[[nodiscard]] std::vector<std::string> link_flags();

/// Covers all but the kernel that a build depends on: compiler, flags, device headers.
[[nodiscard]] std::string toolchain_key(const KernelTarget& target);

/// Flags that load the device headers ready parsed, from the cache.
[[nodiscard]] std::vector<std::string> precompiled_header_flags(const KernelTarget& target,
                                                                const Cache& cache);

/// Runs the compiler in `folder`, with plain English messages.
[[nodiscard]] ProcessResult run_compiler(const fs::path& folder,
                                         const std::vector<std::vector<std::string>>& argument_groups);

/// Runs "nm" or "addr2line" and returns its lines.
[[nodiscard]] std::vector<std::string> run_binutil(std::string_view name, std::vector<std::string> arguments);

}  // namespace opsmith::aie
