#pragma once
#include <cstdint>

// The contract between the simulator and a kernel library. Every core loads its own copy of the library,
// so a static there belongs to one core.
namespace opsmith::abi {

inline constexpr int kMaxPorts = 3;

/// A core as its kernel sees it. The simulator owns it, so the modes outlive calls and phases.
struct Core {
  /// As aie::tile::id() reports them.
  std::uint16_t col = 0;
  std::uint16_t row = 0;
  /// Values of aie::rounding_mode and aie::saturation_mode. A call reads them first and stores them last.
  std::uint8_t rounding = 0;
  std::uint8_t saturation = 0;
  /// The byte that fills undefined lanes in a memory-check build.
  std::uint8_t poison = 0xFF;
  /// Per kernel argument, the buffer that the core holds, or null. Aligned as its L1 address is.
  void* held[kMaxPorts] = {};

  /// Suspends the core until the port's next buffer is ready.
  void (*acquire)(Core* core, int port) = nullptr;
  void (*release)(Core* core, int port) = nullptr;
  /// data() on a port that is not held. Does not return.
  void (*not_held)(Core* core, int port) = nullptr;
  /// A vector access at `address`, which lacks `alignment`. The caller goes on with the low bits dropped.
  void (*misaligned)(Core* core, const void* address, unsigned alignment) = nullptr;
  /// A vector was narrowed to 8-bit integers, dropping bits, under a rounding mode other than conv_even.
  void (*biased_narrowing)(Core* core) = nullptr;
  /// In a memory-check build, each load and store.
  void (*access)(Core* core, const void* address, std::uint64_t bytes, bool write) = nullptr;
  /// In a memory-check build, undefined behaviour. Does not return.
  void (*undefined)(Core* core, const char* what) = nullptr;
};

/// One instantiation of a kernel template.
struct Kernel {
  int ports = 0;
  bool is_async[kMaxPorts] = {};
  bool is_output[kMaxPorts] = {};
  /// The length of its lp_params.
  int params = 0;
  void (*call)(Core* core, const std::uint32_t* params) = nullptr;
};

/// A kernel library exports `extern "C" const Kernel opsmith_kernels[]`.
inline constexpr const char* kKernelTable = "opsmith_kernels";

}  // namespace opsmith::abi
