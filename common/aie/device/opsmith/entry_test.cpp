#include <catch2/catch_test_macros.hpp>

#include "opsmith/testing.h"

using namespace opsmith::device::testing;

namespace {

template <typename T>
void scale_kernel(adf::input_buffer_conf<T, adf::bpc_sync_0d>& __restrict in,
                  adf::input_buffer_conf<T, adf::bpc_async_0d>& __restrict factor,
                  adf::output_buffer_conf<T, adf::bpc_sync_0d>& __restrict out,
                  const uint32_t (&lp_params)[2]) {
  factor.acquire();
  out.data()[0] = in.data()[0] * factor.data()[0] + lp_params[1];
  out.data()[1] = 10 * aie::tile::current().id().col + aie::tile::current().id().row;
  out.data()[2] = static_cast<T>(aie::swap_rounding(aie::rounding_mode::conv_odd));
  factor.release();
}

}  // namespace

TEST_CASE("a kernel's entry has its ports, and runs it with the core's buffers, position and modes") {
  constexpr opsmith::abi::Kernel kKernel = opsmith::device::describe<&scale_kernel<int32>>();
  CHECK((kKernel.ports == 3 && kKernel.params == 2));
  CHECK((!kKernel.is_async[0] && kKernel.is_async[1] && !kKernel.is_async[2]));
  CHECK((!kKernel.is_output[0] && !kKernel.is_output[1] && kKernel.is_output[2]));

  static int32 factor = 7;
  int32 in = 6;
  std::array<int32, 3> out{};
  TestCore core;
  core.col = 5;
  core.row = 2;
  core.rounding = 9;
  core.held[0] = &in;
  core.held[2] = out.data();
  core.acquire = [](opsmith::abi::Core* self, int port) { self->held[port] = &factor; };
  core.release = [](opsmith::abi::Core* self, int port) { self->held[port] = nullptr; };
  const uint32_t params[] = {0, 100};
  kKernel.call(&core, params);

  CHECK(out == std::array<int32, 3>{142, 52, 9});
  CHECK(core.rounding == 13);
  CHECK(core.held[1] == nullptr);
}
