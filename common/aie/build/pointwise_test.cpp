// The library's pointwise schedule and loop, from the tiler through the simulator.
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "aie/build/operator.h"
#include "aie/build/plans.h"
#include "aie/sim/simulator.h"
#include "aie/sim/testing.h"
#include "aie/tiler/testing.h"
#include "base/installation.h"

namespace opsmith::aie {
namespace {

/// Sums its inputs, each weighted by its place, in one stage or two. All values stay exact.
constexpr std::string_view kWeightedSumTiler = R"(import tensor_expr
from oplib.pointwise import Stage, schedule_pointwise

def getTiling(operator, tiling: tensor_expr.AieConfig):
    count = operator.getNumOperands()
    stages = [Stage(f"sum{count}", inputs=list(range(count)))]
    if count == 5:
        stages = [Stage("first3", inputs=[0, 1, 2]), Stage("last2", inputs=[3, 4], partials=[0])]
    schedule_pointwise(operator, tiling, "sum.cpp", stages)
)";

constexpr std::string_view kWeightedSumKernel = R"(#include "oplib/add.h"
#include "oplib/pointwise.h"

namespace custom_ops {
using namespace oplib;
using N = Narrow;
using Params = const uint32_t (&)[kPointwiseParams];
template <typename T> using In = adf::input_buffer_conf<T, adf::bpc_sync_0d>;
template <typename T> using Out = adf::output_buffer_conf<T, adf::bpc_sync_0d>;

inline Wide weigh(N only) { return widen(only); }
template <typename... Rest> Wide weigh(N first, Rest... rest) {
  const Wide others = weigh(rest...);
  return add(add(others, others), first);
}
constexpr auto kWeigh = [](auto... values) { return weigh(values...); };

template <typename A, typename O> void sum1(In<A>& a, Out<O>& out, Params params) {
  pointwise<N, N>(a.data(), out.data(), params, kWeigh);
}
#define STAGE(name, function, ...)                                                                  \
  template <typename A, typename B, typename O> void name(In<A>& a, In<B>& b, Out<O>& out, Params params) { \
    pointwise<__VA_ARGS__>(a.data(), b.data(), out.data(), params, function);                       \
  }
constexpr auto kFinish = [](N d, N e, Wide partial) {
  const Wide twice = add(weigh(d, e), weigh(d, e));
  return add(add(add(twice, twice), add(twice, twice)), partial);
};
STAGE(sum2, kWeigh, N, N, N)
STAGE(sum3, kWeigh, N, N, N, N)
STAGE(sum4, kWeigh, N, N, N, N, N)
STAGE(first3, kWeigh, Wide, N, N, N)
STAGE(last2, kFinish, N, N, N, Wide)
}
)";

/// The same sum of five inputs of mixed types, through scratch of two more.
constexpr std::string_view kTypedSumTiler = R"(import tensor_expr
from oplib.chain import schedule_chain
from oplib.pointwise_step import Pointwise

def getTiling(operator, tiling: tensor_expr.AieConfig):
    steps = [
        Pointwise("first3", reads=[0, 1, 2], element="float"),
        Pointwise("fourth", reads=[5, 3], element="int64"),
        Pointwise("fifth", reads=[6, 4], element="uint8"),
    ]
    schedule_chain(operator, tiling, "sum.cpp", steps)
)";
constexpr DType kMixedTypes[] = {DType::Int8, DType::Float32, DType::UInt8, DType::Int32, DType::Int16};

constexpr std::string_view kTypedSumKernel = R"(#include "oplib/add.h"
#include "oplib/cast.h"
#include "oplib/mul.h"
#include "oplib/pointwise.h"
#include "oplib/reorder.h"

namespace custom_ops {
using namespace oplib;
template <typename T> using In = adf::input_buffer_conf<T, adf::bpc_sync_0d>;
template <typename T> using Out = adf::output_buffer_conf<T, adf::bpc_sync_0d>;

template <typename X> Wide times(X x, ExactLiteral weight) { return oplib::mul(cast<float>(x), exact(weight)); }
#define STEP(name, function, ...)                                                    \
  template <typename A, typename B, typename O>                                      \
  void name(In<A>& a, In<B>& b, Out<O>& out, const uint32_t (&params)[kPointwiseParams]) { \
    pointwise<__VA_ARGS__>(a.data(), b.data(), out.data(), params, function);        \
  }
constexpr auto kFirst3 = [](auto a, auto b, auto c) { return oplib::add(oplib::add(times(a, 1), times(b, 2)), times(c, 4)); };
constexpr auto kFourth = [](auto sum, auto d) { return cast<int64>(cast<int32>(oplib::add(sum, times(d, 8)))); };
constexpr auto kFifth = [](auto sum, auto e) { return add(cast<uint8>(sum), cast<uint8>(mul(e, integer<int16>(16)))); };
STEP(first3, kFirst3, float, int8, bfloat16, uint8)
STEP(fourth, kFourth, int64, float, int32)
STEP(fifth, kFifth, uint8, int64, int16)
template <typename A, typename B, typename O>
void sum_reorder(In<A>& a, In<B>& b, adf::output_buffer_conf<O, adf::bpc_async_0d>& out,
                 const uint32_t (&params)[kReorderParams]) {
  reorder(a, b, out, params);
}
}
)";

void require_silence(const Diagnostics& diagnostics) {
  INFO(to_text(diagnostics));
  REQUIRE(diagnostics.empty());
}

/// Empty at first but for the parsed device headers, which are the checkout's.
Cache shared_cache() {
  static const TempFolder folder;
  if (!fs::exists(folder / "headers")) {
    const fs::path headers = installation::program().parent_path().parent_path() / "cache/headers";
    fs::create_directories(headers);
    fs::create_directory_symlink(headers, folder / "headers");
  }
  return Cache(folder.path());
}

struct WeightedSum {
  TempFolder folder;
  Cache cache = shared_cache();
  OperatorConfig config;

  explicit WeightedSum(std::string_view tiler = kWeightedSumTiler,
                       std::string_view kernel = kWeightedSumKernel) {
    write_files(folder.path(), {{"sum.yaml", "tiling: sum_tiling.py\nauto_pad: true\n"},
                                {"sum_tiling.py", std::string(tiler)},
                                {"sum.cpp", std::string(kernel)}});
    config = read_operator_config(folder / "sum.yaml");
  }

  [[nodiscard]] Plan plan(const Instance& instance, const Device& device = {}) const {
    const TilerResult result = plan_instances(config, device, {instance}, Seconds(10), cache).at(0);
    require_silence(result.diagnostics);
    return *result.plan;
  }
};

Instance broadcast_instance(const std::vector<Shape>& inputs) {
  Shape output;
  for (const Shape& shape : inputs) {
    if (shape.size() > output.size()) output.insert(output.begin(), shape.size() - output.size(), 1);
    std::transform(shape.rbegin(), shape.rend(), output.rbegin(), output.rbegin(), std::ranges::max);
  }
  return float_instance(inputs, output);
}

/// Instances of 1 to 5 inputs and rank 0 to 6, a third of them with a tuned tile, and as many with each
/// other knob set.
std::vector<Instance> random_broadcasts(std::mt19937& random, int count, double most_elements) {
  const Shape sizes{1, 1, 2, 3, 5, 7, 16, 33, 64, 65, 127, 768, 1031, 4099, 70001, 2200001};
  std::vector<Instance> instances;
  while (std::ssize(instances) < count) {
    Shape full(random() % 7);
    double elements = 1;
    for (std::int64_t& size : full) {
      size = sizes[random() % sizes.size()];
      elements *= static_cast<double>(size);
    }
    if (elements > most_elements) continue;

    std::vector<Shape> inputs(1 + random() % 5, full);
    for (Shape& shape : inputs) {
      const auto broadcast_thirds = random() % 3;
      std::ranges::replace_if(shape, [&](std::int64_t) { return random() % 3 < broadcast_thirds; }, 1);
      while (!shape.empty() && shape.front() == 1 && random() % 2 == 0) shape.erase(shape.begin());
    }
    instances.push_back(broadcast_instance(inputs));
    if (random() % 3 == 0)
      instances.back().attributes["tune_tile"] = static_cast<std::int64_t>(1 + random() % 3000);
    for (const char* knob : {"tune_buffers", "tune_read_channels", "tune_write_channels", "tune_stamps"}) {
      if (random() % 3 == 0) instances.back().attributes[knob] = static_cast<std::int64_t>(1 + random() % 2);
    }
    if (random() % 3 == 0) instances.back().attributes["tune_resident"] = std::int64_t{0};
    if (random() % 3 == 0) instances.back().attributes["tune_split"] = random() % 2 == 0 ? "rows" : "columns";
  }
  return instances;
}

/// The same, with scalars up to five inputs, in kMixedTypes.
std::vector<Instance> with_mixed_types(std::vector<Instance> instances) {
  for (Instance& instance : instances) {
    instance.inputs.resize(std::size(kMixedTypes));
    for (std::size_t index = 0; index < instance.inputs.size(); ++index)
      instance.inputs[index].dtype = kMixedTypes[index];
    instance.output.dtype = DType::UInt8;
  }
  return instances;
}

std::vector<Device> varied_devices() {
  return {{},
          {.stamps = 5},
          {.overlay = "aie2_6x4x4_performant.yaml", .stamps = 6},
          {.architecture = Architecture::Aie2p, .overlay = "rai_2x4x4.json", .stamps = 2}};
}

std::string shapes_text(const Instance& instance) {
  std::string text;
  for (const TensorType& input : instance.inputs) text += to_text(input.shape);
  return text;
}

/// Adds `weight` times `input`, broadcast to `shape`, to `sums`.
void add_broadcast(const std::vector<float>& input, Shape input_shape, const Shape& shape, float weight,
                   std::vector<float>& sums) {
  input_shape.insert(input_shape.begin(), shape.size() - input_shape.size(), 1);
  const std::int64_t* const sizes = shape.data();
  const std::int64_t* const input_sizes = input_shape.data();
  for (std::int64_t index = 0; index < std::ssize(sums); ++index) {
    std::int64_t at = 0;
    std::int64_t stride = 1;
    std::int64_t rest = index;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= sizes[axis]) {
      at += rest % sizes[axis] % input_sizes[axis] * stride;
      stride *= input_sizes[axis];
    }
    sums[index] += weight * input[at];
  }
}

/// The elements that cross the DDR channels, over those of moving each tensor once.
double traffic_ratio(const Plan& plan) {
  double moved = 0;
  for (const Stamp& stamp : plan.stamps) {
    for (const Phase& phase : stamp.phases) {
      for (const Transfer& transfer : phase.transfers) {
        if (transfer.route == Route::L3ToL2) moved += static_cast<double>(volume(transfer.legs[0].source));
        if (transfer.route == Route::L2ToL3) moved += static_cast<double>(volume(transfer.legs[0].target));
      }
    }
  }
  double once = 0;
  for (const Operand& operand : plan.operands)
    once += static_cast<double>(element_count(operand.model.shape));
  return moved / once;
}

void check_rules(const WeightedSum& sum, const Device& device, const std::vector<Instance>& instances) {
  const auto results = plan_instances(sum.config, device, instances, Seconds(10), sum.cache);
  for (std::size_t index = 0; index < instances.size(); ++index) {
    CAPTURE(device.overlay, device.stamps, shapes_text(instances[index]));
    require_silence(results[index].diagnostics);
  }
}

void check_sums(const WeightedSum& sum, const Device& device, const std::vector<Instance>& instances,
                std::mt19937& random) {
  Simulator simulator;
  const BuiltOperator built = build_operator(sum.config, instances, {.device = device}, sum.cache);
  for (std::size_t index = 0; index < instances.size(); ++index) {
    const Instance& instance = instances[index];
    CAPTURE(device.overlay, device.stamps, shapes_text(instance));
    require_silence(built.instances[index].diagnostics);

    std::vector<float> expected(element_count(instance.output.shape));
    Tensor result = make_tensor(instance.output, std::vector<double>(expected.size(), 255));
    std::vector<Tensor> inputs;
    NodeTensors tensors{.output = result.bytes};
    for (const TensorType& type : instance.inputs) {
      std::vector<float> values(element_count(type.shape));
      for (float& value : values) value = static_cast<float>(random() % 8);
      add_broadcast(values, type.shape, instance.output.shape, 1 << inputs.size(), expected);
      tensors.inputs.emplace_back(
          inputs.emplace_back(make_tensor(type, {values.begin(), values.end()})).bytes);
    }
    const ThreadPool pool = index % 2 == 0 ? ThreadPool() : on_three_threads;
    require_silence(simulator.run(built.instances[index].programs.at(0), tensors, {}, pool));
    const Tensor actual = cast(result, DType::Float32);
    CHECK(std::ranges::mismatch(expected, actual.as<float>()).in1 - expected.begin() == std::ssize(expected));
  }
}

TEST_CASE("the pointwise schedules break no rule on large random broadcasts", "[pointwise]") {
  const WeightedSum sum;
  const WeightedSum typed(kTypedSumTiler, kTypedSumKernel);
  for (const Device& device : varied_devices()) {
    std::mt19937 random(device.stamps);
    check_rules(sum, device, random_broadcasts(random, 25, 2e7));
    check_rules(typed, device, with_mixed_types(random_broadcasts(random, 8, 5e6)));
  }
}

TEST_CASE("the pointwise schedules compute random broadcasts exactly, on one thread or three",
          "[pointwise]") {
  const WeightedSum sum;
  const WeightedSum typed(kTypedSumTiler, kTypedSumKernel);
  for (const Device& device : varied_devices()) {
    std::mt19937 random(device.stamps);
    check_sums(sum, device, random_broadcasts(random, 30, 1.5e5), random);
    check_sums(typed, device, with_mixed_types(random_broadcasts(random, 12, 1e5)), random);
  }
}

TEST_CASE("a flat run is a body of full blocks and one tail, even beside a scalar", "[pointwise]") {
  const Plan plan = WeightedSum().plan(broadcast_instance({{1000003}, {}}));
  const std::vector<Phase>& phases = plan.stamps.at(0).phases;
  REQUIRE(phases.size() == 2);
  CHECK(phases[0].kernel.calls == 61);
  CHECK(plan.buffers[phases[1].kernel.arguments.back()].type.shape == Shape{1, 64});
}

TEST_CASE("small operands add little traffic, and small tensors leave stamps idle", "[pointwise]") {
  const WeightedSum sum;
  CHECK(traffic_ratio(sum.plan(broadcast_instance({{1365, 768}, {768}, {768}}))) < 1.07);
  CHECK(traffic_ratio(sum.plan(broadcast_instance({{1009, 997}, {1009, 1}, {997}}))) < 1.07);
  CHECK(traffic_ratio(sum.plan(broadcast_instance({{12, 256, 256}, {256, 256}, {12, 1, 1}}))) < 1.07);
  CHECK(sum.plan(broadcast_instance({{4099}}), {.stamps = 6}).stamps.size() == 1);
  CHECK(sum.plan(broadcast_instance({{1000003}}), {.stamps = 6}).stamps.size() == 6);
}

}  // namespace
}  // namespace opsmith::aie
