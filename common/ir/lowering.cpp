#include "ir/lowering.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/wide_chains.h"
#include "graph/spec/exact_inputs.h"

namespace opsmith::ir {
namespace {

std::vector<std::int64_t> integers_of(const Tensor& tensor) {
  // A conversion would go through doubles, which lose the low bits.
  const bool is_wide = tensor.type.dtype == DType::Int64 || tensor.type.dtype == DType::UInt64;
  const Tensor wide = is_wide ? tensor : opsmith::cast(tensor, DType::Int64);
  return {wide.as<std::int64_t>().begin(), wide.as<std::int64_t>().end()};
}

}  // namespace

InputError refusal(const graph::Model& spec, const std::string& obstacle) {
  return InputError(
      {.rule = "GEN001",
       .where = spec.origin(),
       .what = "cannot generate " + obstacle,
       .fix = "leave those nodes out (docs/reference/targets.md says what each generator takes), or add "
              "--by-hand (BY_HAND=1) to get the operator's folder, tests and tiler with a kernel "
              "to fill in"});
}

Lowering::Lowering(const graph::Model& spec, graph::NodeIndex index, Formula& formula,
                   const std::map<std::string, Term>& known)
    : spec_(spec), index_(index), node_(graph::plain_form(spec, index)), formula_(formula), known_(known) {}

bool Lowering::reaches(bool (*holds)(const graph::Node&)) const {
  std::set<std::string> reached(node_.outputs.begin(), node_.outputs.end());
  const auto is_reached = [&](const std::string& tensor) {
    return !tensor.empty() && reached.contains(tensor);
  };
  for (const graph::Node& later : spec_.nodes()) {
    if (std::ranges::none_of(later.inputs, is_reached)) continue;
    if (holds(later)) return true;
    reached.insert(later.outputs.begin(), later.outputs.end());
  }
  return false;
}

bool Lowering::is_in_wide_chain() const {
  return std::ranges::any_of(graph::wide_chains(spec_), [&](const graph::WideChain& chain) {
    return std::ranges::count(chain.nodes, spec_.producer(node_.outputs.front())) > 0;
  });
}

bool Lowering::has_operand(std::size_t position) const {
  return position < node_.inputs.size() && !node_.inputs[position].empty();
}

Term Lowering::operand(std::size_t position) const {
  const std::string& tensor = node_.inputs.at(position);
  if (known_.contains(tensor)) return known_.at(tensor);
  const Tensor value = constant(position);
  if (element_count(value.type.shape) != 1)
    throw refusal(sformat("on the constant tensor {}, which should be an input", quote(tensor)));
  const DType dtype = value.type.dtype;
  return {&formula_, is_float(dtype) ? formula_.constant(static_cast<float>(to_doubles(value).front()))
                                     : formula_.integer(integers_of(value).front(), dtype)};
}

Term Lowering::tensor(const std::string& name) const {
  if (!known_.contains(name))
    throw refusal(sformat("on the constant tensor {}, which should be an input", quote(name)));
  return known_.at(name);
}

Terms Lowering::operands() const {
  Terms terms;
  for (std::size_t position = 0; position < node_.inputs.size(); ++position)
    terms.push_back(operand(position));
  return terms;
}

bool Lowering::is_constant(std::size_t position) const {
  return has_operand(position) && graph::is_constant(spec_, node_.inputs[position]);
}

bool Lowering::is_weight(std::size_t position) const {
  const std::string& tensor = node_.inputs.at(position);
  return graph::is_weight_name(tensor) && std::ranges::count(spec_.inputs(), tensor) > 0;
}

bool Lowering::is_only_reader(std::size_t position) const {
  const std::string& tensor = node_.inputs.at(position);
  return spec_.readers(tensor).size() == 1 && std::ranges::count(node_.inputs, tensor) == 1 &&
         std::ranges::count(spec_.outputs(), tensor) == 0;
}

Tensor Lowering::constant(std::size_t position) const {
  std::optional<Tensor> value =
      has_operand(position) ? graph::constant_value(spec_, node_.inputs[position]) : std::nullopt;
  if (!value) throw refusal(sformat("whose operand {} is not a constant", position + 1));
  return *std::move(value);
}

std::vector<std::int64_t> Lowering::constant_integers(std::size_t position) const {
  return integers_of(constant(position));
}

std::vector<double> Lowering::constant_numbers(std::size_t position) const {
  return to_doubles(constant(position));
}

std::int64_t Lowering::rank(std::size_t position) const {
  const auto dimensions = graph::value_info(spec_, node_.inputs.at(position)).dimensions;
  if (!dimensions) throw refusal("on a tensor of unknown rank");
  formula_.is_rank_free = false;
  return std::ssize(*dimensions);
}

std::int64_t Lowering::extent(std::size_t position, std::int64_t axis) const {
  const auto dimensions = graph::value_info(spec_, node_.inputs.at(position)).dimensions;
  const auto extent =
      dimensions && axis < std::ssize(*dimensions) ? (*dimensions)[axis].extent : std::nullopt;
  if (!extent)
    throw refusal(sformat("whose operand {} has no fixed extent along axis {}", position + 1, axis));
  return *extent;
}

bool Lowering::is_single(std::size_t position) const {
  return declared_shape(spec_, node_.inputs.at(position)).unit_axes == kAnyAxes;
}

std::optional<Lowering> Lowering::producer(std::size_t position) const {
  const std::optional<graph::NodeIndex> index = spec_.producer(node_.inputs.at(position));
  return index && !is_constant(position) ? std::optional(Lowering(spec_, *index, formula_, known_))
                                         : std::nullopt;
}

std::optional<std::int64_t> Lowering::known_extent(std::size_t position, std::int64_t axis) const {
  const std::int64_t place = rank(position) + from_end(axis, position);
  return graph::value_info(spec_, node_.inputs.at(position)).dimensions.value().at(place).extent;
}

std::int64_t Lowering::from_end(std::int64_t axis, std::size_t position) const {
  if (axis < 0) return axis;
  if (axis >= rank(position))
    throw refusal(sformat("along axis {} of a tensor of rank {}", axis, rank(position)));
  return axis - rank(position);
}

Axes Lowering::listed_axes() const {
  std::set<std::int64_t> axes;
  for (const std::int64_t axis : integers("axes")) axes.insert(from_end(axis));
  return {axes.begin(), axes.end()};
}

DType Lowering::result_dtype(std::size_t position) const {
  const std::optional<DType> dtype = graph::value_info(spec_, node_.outputs.at(position)).dtype;
  if (!dtype) throw refusal("with a result of this type");
  return *dtype;
}

bool Lowering::wants_result(std::size_t position) const {
  if (position >= node_.outputs.size() || node_.outputs[position].empty()) return false;
  const std::string& tensor = node_.outputs[position];
  return !spec_.readers(tensor).empty() || std::ranges::count(spec_.outputs(), tensor) > 0;
}

template <typename T>
const T& Lowering::attribute(const std::string& name) const {
  const T* value = has(name) ? std::get_if<T>(&node_.attributes.at(name)) : nullptr;
  if (value == nullptr) throw refusal(sformat("without a constant {}", quote(name)));
  return *value;
}

std::int64_t Lowering::integer(const std::string& name) const {
  return attribute<std::int64_t>(name);
}

double Lowering::number(const std::string& name) const {
  return attribute<float>(name);
}

std::string Lowering::word(const std::string& name) const {
  return attribute<std::string>(name);
}

std::vector<std::int64_t> Lowering::integers(const std::string& name) const {
  return has(name) ? attribute<Shape>(name) : Shape{};
}

InputError Lowering::refusal(const std::string& how) const {
  return ir::refusal(spec_, sformat("{} {}", graph::qualified_type(node_), how));
}

DeclaredInput declared_shape(const graph::Model& spec, const std::string& tensor) {
  const auto dimensions = graph::value_info(spec, tensor).dimensions;
  if (!dimensions) return {};
  const auto other = std::find_if(dimensions->rbegin(), dimensions->rend(),
                                  [](const graph::Dimension& dimension) { return dimension.extent != 1; });
  const auto unit_axes = static_cast<int>(other - dimensions->rbegin());
  return {static_cast<int>(dimensions->size()), other == dimensions->rend() ? kAnyAxes : unit_axes};
}

Axes axes_from(std::int64_t first) {
  Axes axes(-first);
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace opsmith::ir
