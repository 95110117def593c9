#include "ascend/emit/families.h"

#include <algorithm>
#include <map>
#include <set>

#include "ascend/emit/shapes.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "graph/spec/spec.h"
#include "ir/maps.h"

namespace opsmith::ascend {
namespace {

std::string argument_name(std::string name, std::set<std::string>& taken) {
  name = lower_case(name);
  // Names must also differ once their underscores are gone, as in those of the types.
  while (!graph::is_safe_identifier(name) || !taken.insert(camel_case(name)).second) name += "0";
  return name;
}

/// A cast to a result's own type is what storing it does anyway.
void drop_last_casts(ir::Formula& formula) {
  for (std::size_t output = 0; output < formula.results.size(); ++output) {
    ir::ValueId& result = formula.results[output];
    const DType dtype = formula.result_dtypes[output];
    if (formula.applies(result, "cast") && is_float(dtype) && formula.values[result].dtype == dtype &&
        is_float(formula.values[formula.values[result].arguments.front()].dtype))
      result = formula.values[result].arguments.front();
  }
}

/// What to call the work that this target lacks. Conv and others also lower to layout changes, so those
/// are named only if there is nothing else.
std::string unsupported_operator(const Source& source) {
  static const std::map<std::string, std::string> operators{
      {"attention", "attention"},
      {"bilinear_sample", "GridSample"},
      {"convolution", "Conv or ConvTranspose"},
      {"depthwise_convolution", "Conv or ConvTranspose"},
      {"patch_convolution", "Conv or ConvTranspose"},
      {"transposed_convolution", "Conv or ConvTranspose"},
      {"dynamic_range", "DynamicQuantizeLinear, whose range is that of the whole tensor"},
      {"gru", "GRU"},
      {"integer_convolution", "a quantised convolution"},
      {"integer_matmul", "a quantised MatMul"},
      {"interpolate", "Resize or Upsample"},
      {"iota", "an operator that generates indices, such as OneHot, Trilu or AffineGrid"},
      {"lstm", "LSTM"},
      {"matmul", "MatMul or Gemm, or an Einsum, DFT or STFT that needs one"},
      {"max_pool_indices", "MaxPool with Indices"},
      {"pad", "Pad"},
      {"resize_nearest", "Resize or Upsample"},
      {"rnn", "RNN"},
      {"roi_align", "RoiAlign"},
      {"running_product", "CumProd"},
      {"running_sum", "CumSum"},
      {"sample", "GridSample"},
      {"scan", "Scan or Loop"}};
  std::string name = "a layout operator such as Tile, DepthToSpace or one that repeats a scale for blocks";
  for (const ir::ValueId id : ir::values_needed(source.formula, source.formula.results)) {
    const auto found = operators.find(source.at(id).primitive);
    if (found != operators.end()) name = found->second;
    // Its convolution comes later.
    if (source.at(id).primitive == "deformed_patches") return "DeformConv";
  }
  return name;
}

}  // namespace

Source source_of(const ir::Formula& formula, const std::string& origin) {
  Source source{
      .formula = with_views_outside(formula), .origin = origin, .attributes = run_time_attributes(formula)};
  drop_last_casts(source.formula);
  // The kernel's entry and the aclnn function that CANN generates have these parameters and variables, and a
  // device compiler has the type built in.
  std::set<std::string> taken{"AttrDesc",   "DfxId",     "Executor",     "ExecutorSpace",
                              "Half",       "InputDesc", "NnopExecutor", "OpType",
                              "OutputDesc", "Ret",       "Stream",       "Tiling",
                              "TilingId",   "TimeStamp", "Workspace",    "WorkspaceSize"};
  // That function calls its only output `out`, and ends the names of several so.
  for (const std::string& output : formula.outputs) {
    const std::string name = camel_case(lower_case(output));
    if (name != "Out") taken.insert(formula.outputs.size() == 1 ? "Out" : name + "Out");
  }
  const auto argument = [&](const std::string& name, DType dtype) {
    const bool can_cast = dtype != DType::UInt16 && dtype != DType::UInt32 && dtype != DType::UInt64;
    if (!can_cast) throw source.refusal(sformat("{} tensors", name_of(dtype)));
    return Argument{argument_name(name, taken), dtype};
  };
  // Inputs are a formula's first values.
  for (std::size_t input = 0; input < formula.inputs.size(); ++input)
    source.inputs.push_back(argument(formula.inputs[input], formula.values[input].dtype));
  for (std::size_t output = 0; output < formula.outputs.size(); ++output)
    source.outputs.push_back(argument(formula.outputs[output], formula.result_dtypes[output]));
  return source;
}

Kernel kernel_of(const Source& source) {
  static const std::map<std::string, Kernel (*)(const Source&, ir::ValueId)> families{
      {"average_pool", pool_kernel}, {"max_pool", pool_kernel},    {"sum_pool", pool_kernel},
      {"take", index_kernel},        {"take_along", index_kernel}, {"top_k", sort_kernel}};
  std::vector<ir::ValueId> maps;
  for (const ir::ValueId id : ir::values_needed(source.formula, source.formula.results)) {
    const ir::Value& value = source.at(id);
    if (value.kind != ir::Value::Kind::Map || is_view(value) || is_strided(value) ||
        value.primitive == "concat")
      continue;
    if (!families.contains(value.primitive)) throw source.refusal(unsupported_operator(source));
    maps.push_back(id);
  }
  // Each of these refuses all that it does not do itself.
  if (!maps.empty()) return families.at(source.at(maps.front()).primitive)(source, maps.front());
  return rows_kernel(source);
}

std::vector<DType> float_types(const Source& source) {
  const auto has_float32 = [](const std::vector<Argument>& arguments) {
    return std::ranges::count(arguments, DType::Float32, &Argument::dtype) > 0;
  };
  // A signature is chosen by its inputs.
  if (has_float32(source.inputs)) return {DType::Float16, DType::BFloat16, DType::Float32};
  return {DType::Float32};
}

Coefficient coefficient_of(const Kernel& kernel) {
  Coefficient coefficient;
  for (const UbBuffers& buffers : kernel.buffers) {
    if (buffers.dtype) {
      coefficient.bytes += buffers.count * size_of(*buffers.dtype);
    } else {
      coefficient.floats += buffers.count;
    }
  }
  return coefficient;
}

}  // namespace opsmith::ascend
