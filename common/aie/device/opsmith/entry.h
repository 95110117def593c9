#pragma once
#include <cstddef>
#include <cstdint>
#include <utility>

#include "adf.h"
#include "opsmith/core.h"

// Turns a kernel function into what the simulator calls: `describe<&custom_ops::my_kernel<bfloat16,
// bfloat16>>()`.
namespace opsmith::device {

template <typename Buffer>
concept InputPort = requires { requires !Buffer::kIsOutput; };
template <typename Buffer>
concept OutputPort = requires { requires Buffer::kIsOutput; };

/// Runs `body` as `core`, whose modes it starts with and leaves behind.
template <typename Body>
void run_on(abi::Core* core, Body body) {
  current_core = core;
  change_rounding(static_cast<aie::rounding_mode>(core->rounding));
  saturation = static_cast<aie::saturation_mode>(core->saturation);
  body();
#ifdef OPSMITH_COUNTED
  core->record_counts(core, opsmith_counts);
  for (std::uint64_t& count : opsmith_counts) count = 0;
#endif
  core->rounding = static_cast<std::uint8_t>(rounding);
  core->saturation = static_cast<std::uint8_t>(saturation);
}

template <auto Function, int Params, typename... Buffers>
struct Entry {
  static void call(abi::Core* core, const std::uint32_t* params) {
    const auto& lp_params = *reinterpret_cast<const std::uint32_t (*)[Params]>(params);
    run_on(core, [&] { with_ports(lp_params, std::index_sequence_for<Buffers...>()); });
  }

  template <std::size_t... Index>
  static void with_ports(const std::uint32_t (&lp_params)[Params], std::index_sequence<Index...>) {
    [&](Buffers... buffers) { Function(buffers..., lp_params); }(Buffers(Index)...);
  }

  static constexpr abi::Kernel kKernel{
      sizeof...(Buffers), {Buffers::kIsAsync...}, {Buffers::kIsOutput...}, Params, &call};
};

template <auto Function, InputPort In, OutputPort Out, std::size_t Params>
constexpr abi::Kernel describe_signature(void (*)(In&, Out&, const std::uint32_t (&)[Params])) {
  return Entry<Function, Params, In, Out>::kKernel;
}

template <auto Function, InputPort First, InputPort Second, OutputPort Out, std::size_t Params>
constexpr abi::Kernel describe_signature(void (*)(First&, Second&, Out&, const std::uint32_t (&)[Params])) {
  return Entry<Function, Params, First, Second, Out>::kKernel;
}

template <auto Function>
constexpr abi::Kernel describe() {
  if constexpr (requires { describe_signature<Function>(Function); }) {
    return describe_signature<Function>(Function);
  } else {
    static_assert(
        kRefused<decltype(Function)>,
        "a kernel must return void and take one or two adf::input_buffer_conf<T, Config>&, then one "
        "adf::output_buffer_conf<T, Config>&, then const uint32_t (&lp_params)[N] with N >= 1");
    return {};
  }
}

}  // namespace opsmith::device
