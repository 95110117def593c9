#include "graph/analysis/loops.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/shapes.h"

namespace opsmith::graph {
namespace {

/// The operands of a Loop before its states, which are also the first inputs of its body.
constexpr int kLoopControls = 2;

/// It asks only for what precedes the node, so the analysis may be under way.
class LoopReader {
 public:
  LoopReader(const Model::Data& data, const Analysis& analysis, NodeIndex index)
      : data_(data), analysis_(analysis), node_(data.nodes[index]), draft_(empty_like(data.draft, "body")) {
    const std::vector<const onnx::GraphProto*> bodies = bodies_of(data.node_proto(index));
    require(bodies.size() == 1, "without a body");
    source_ = bodies.front();
    *draft_.graph().mutable_node() = source_->node();
    *draft_.graph().mutable_initializer() = source_->initializer();
  }

  LoopForm read() {
    const bool is_scan = node_.op_type == "Scan";
    const bool has_batch = is_scan && data_.opset < 9;
    const std::int64_t first = is_scan ? static_cast<int>(has_batch) : kLoopControls;
    const int first_inner = is_scan ? 0 : kLoopControls;
    const auto scanned_count = attribute<std::int64_t>("num_scan_inputs", 0);
    const std::int64_t states = std::ssize(node_.inputs) - first - scanned_count;
    require(states >= 0 && scanned_count >= 0 &&
                source_->input_size() == first_inner + states + scanned_count &&
                std::ssize(node_.outputs) >= states &&
                source_->output_size() == std::ssize(node_.outputs) + (is_scan ? 0 : 1),
            "whose body does not suit its operands");
    require(!has_batch || node_.inputs.front().empty(), "with sequence_lens");

    const std::vector<std::string> initial(node_.inputs.begin() + first, node_.inputs.end() - scanned_count);
    for (int state = 0; state < states; ++state)
      add_input(source_->input(first_inner + state).name(), unbatched_type(initial[state], has_batch));
    std::vector<Sequence> scanned;
    for (int place = 0; place < scanned_count; ++place)
      scanned.push_back(add_slice(node_.inputs[first + states + place], place, has_batch));
    if (!is_scan) add_controls();
    const std::vector<std::string> captured = add_captures();
    const Model body = finished(is_scan ? 0 : 1);
    require(is_scan || is_true(body.data().analysis(), source_->output(0).name()), "that may stop early");

    for (int state = 0; state < states; ++state) {
      const std::optional<TensorType> before = static_type(body, body.inputs()[state]);
      const std::optional<TensorType> after = static_type(body, body.outputs()[state]);
      require(!before || !after || before == after, "whose state changes its shape");
    }
    std::vector<Sequence> stacked;
    for (std::size_t place = states; place < node_.outputs.size(); ++place) {
      const auto dimensions = value_info(body, body.outputs()[place]).dimensions;
      require(dimensions.has_value(), "with a result of unknown rank");
      stacked.push_back(sequence(node_.outputs[place], "scan_output_axes", "scan_output_directions",
                                 stacked.size(), std::ssize(*dimensions) + 1));
    }
    return {body, initial, scanned, !is_scan, captured, stacked, steps_, has_batch};
  }

 private:
  static void require(bool holds, const std::string& otherwise) {
    if (!holds) throw IrregularLoop(otherwise);
  }

  static std::optional<double> single_value(const Analysis& analysis, const std::string& tensor) {
    const std::optional<TensorType> type = analysis.static_type(tensor);
    if (!analysis.is_constant(tensor) || !type || element_count(type->shape) != 1) return std::nullopt;
    return to_doubles(analysis.value(tensor).value()).front();
  }

  static bool is_true(const Analysis& analysis, const std::string& tensor) {
    return single_value(analysis, tensor) == 1;
  }

  template <typename T>
  [[nodiscard]] T attribute(const std::string& name, const T& otherwise) const {
    const auto found = node_.attributes.find(name);
    const T* value = found == node_.attributes.end() ? nullptr : std::get_if<T>(&found->second);
    return value != nullptr ? *value : otherwise;
  }

  [[nodiscard]] Sequence sequence(const std::string& tensor, const std::string& axes,
                                  const std::string& directions, std::size_t place, std::int64_t rank) const {
    const auto listed = [&](const std::string& name) {
      const Shape list = attribute(name, Shape{});
      return place < list.size() ? list[place] : 0;
    };
    const std::int64_t axis = listed(axes);
    require(-rank <= axis && axis < rank, "along an axis that its tensor lacks");
    return {tensor, axis < 0 ? axis + rank : axis, listed(directions) != 0};
  }

  [[nodiscard]] onnx::TypeProto unbatched_type(const std::string& tensor, bool has_batch) const {
    onnx::TypeProto type = analysis_.type(tensor);
    require(type.tensor_type().has_shape(), "over sequences, or tensors of unknown rank");
    if (!has_batch) return type;
    auto& dims = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
    require(!dims.empty() && dims[0].dim_value() == 1, "of opset 8 with a batch other than 1");
    dims.erase(dims.begin());
    return type;
  }

  void add_input(const std::string& name, const onnx::TypeProto& type) {
    *draft_.graph().add_input() = named_type(name, type);
  }

  Sequence add_slice(const std::string& tensor, std::size_t place, bool has_batch) {
    onnx::TypeProto type = unbatched_type(tensor, has_batch);
    auto& dims = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
    const Sequence scanned = sequence(tensor, "scan_input_axes",
                                      has_batch ? "directions" : "scan_input_directions", place, dims.size());
    const auto time = dims.begin() + scanned.axis;
    if (time->has_dim_value()) {
      require(steps_.value_or(time->dim_value()) == time->dim_value(), "over sequences of different lengths");
      steps_ = time->dim_value();
    }
    dims.erase(time);
    add_input(source_->input(draft_.graph().input_size()).name(), type);
    return scanned;
  }

  void add_controls() {
    constexpr double kMostSteps = 0x1p31 - 1;
    const std::optional<double> count = single_value(analysis_, node_.inputs[0]);
    require(count && *count <= kMostSteps, "without a fixed trip count");
    require(node_.inputs[1].empty() || is_true(analysis_, node_.inputs[1]), "that may stop early");
    require(*count >= 1, "without any step");
    steps_ = static_cast<std::int64_t>(*count);
    // Each is a scalar, or a list of one.
    const auto shape_of = [&](int input) {
      return Shape(source_->input(input).type().tensor_type().shape().dim_size(), 1);
    };
    add_input(source_->input(0).name(), encode_type({DType::Int64, shape_of(0)}));
    *draft_.graph().add_initializer() =
        encode_tensor(make_tensor({DType::Bool, shape_of(1)}, {1}), source_->input(1).name());
  }

  std::vector<std::string> add_captures() {
    std::vector<std::string> captured;
    for (const std::string& tensor : node_.captures) {
      const std::optional<TensorType> type = analysis_.static_type(tensor);
      if (analysis_.is_constant(tensor) && type && element_count(type->shape) <= kSmallElements) {
        *draft_.graph().add_initializer() = encode_tensor(analysis_.value(tensor).value(), tensor);
      } else {
        add_input(tensor, analysis_.type(tensor));
        captured.push_back(tensor);
      }
    }
    return captured;
  }

  /// A body may give an input, or one tensor twice, so each output gets a node.
  Model finished(int first_output) {
    for (int place = first_output; place < source_->output_size(); ++place) {
      const std::string& result = source_->output(place).name();
      const std::string name = sformat("{}/result{}", result, place);
      *draft_.graph().add_node() = make_node("Identity", {result}, name);
      draft_.graph().add_output()->set_name(name);
    }
    carry_functions(draft_, data_);
    declare_output_types(draft_, finish(draft_));
    return finish(std::move(draft_));
  }

  const Model::Data& data_;
  const Analysis& analysis_;
  const Node& node_;
  const onnx::GraphProto* source_ = nullptr;
  Draft draft_;
  std::optional<std::int64_t> steps_;
};

/// Equal for bodies that do the same in the same order, once their tensors are named alike.
std::string body_signature(const Model& model, const onnx::GraphProto& body) {
  const auto bytes_of = [](const onnx::TensorProto& tensor) {
    const std::optional<Tensor> value = decode_tensor(tensor);
    return (value ? encode_tensor(*value, tensor.name()) : tensor).SerializeAsString();
  };
  std::vector<std::string> parts;
  for (const auto& input : body.input()) parts.push_back(input.name());
  for (const auto& tensor : body.initializer()) parts.push_back(bytes_of(tensor));
  for (const auto& node : body.node()) {
    parts.push_back(
        sformat("{} = {}.{}({})", join(node.output()), node.domain(), node.op_type(), join(node.input())));
    const auto versions = operator_versions(model, {.op_type = node.op_type(), .domain = node.domain()});
    parts.push_back(std::to_string(versions.value_or(OperatorVersions{}).defined));
    for (const auto& each : node.attribute()) {
      parts.push_back(each.has_g()
                          ? each.name() + body_signature(model, each.g())
                          : encode_attribute(each.name(), decode_attribute(each)).SerializeAsString());
    }
  }
  for (const auto& output : body.output()) parts.push_back(output.name());
  return sformat("{{{}}}", join(parts, "\n"));
}

}  // namespace

bool is_loop(const Node& node) {
  return node.domain.empty() && (node.op_type == "Scan" || node.op_type == "Loop");
}

LoopForm require_loop_form(const Model& model, NodeIndex index) {
  return LoopReader(model.data(), model.data().analysis(), index).read();
}

std::optional<LoopForm> loop_form(const Model& model, NodeIndex index) try {
  return is_loop(model.nodes()[index]) ? std::optional(require_loop_form(model, index)) : std::nullopt;
} catch (const IrregularLoop&) {
  return std::nullopt;
}

std::vector<onnx::TypeProto> types_from_body(const Model::Data& data, const Analysis& analysis,
                                             NodeIndex index) try {
  const LoopForm form = LoopReader(data, analysis, index).read();
  // The body's shapes are those of the first step, and only a Scan promises to keep them.
  const auto stays = [&](const std::string& next) { return static_type(form.body, next).has_value(); };
  const auto results = form.body.outputs().begin();
  if (form.has_batch ||
      (form.has_counter && !std::all_of(results, results + std::ssize(form.initial), stays)))
    return {};
  onnx::TensorShapeProto::Dimension steps;
  for (const Sequence& each : form.scanned)
    steps = analysis.type(each.tensor).tensor_type().shape().dim(static_cast<int>(each.axis));
  if (form.steps) steps.set_dim_value(*form.steps);
  std::vector<onnx::TypeProto> types;
  for (const std::string& output : form.body.outputs())
    types.push_back(form.body.data().analysis().type(output));
  for (std::size_t place = 0; place < form.stacked.size(); ++place) {
    auto& dims = *types[form.initial.size() + place].mutable_tensor_type()->mutable_shape()->mutable_dim();
    *dims.Add() = steps;
    std::rotate(dims.begin() + form.stacked[place].axis, dims.end() - 1, dims.end());
  }
  return types;
} catch (const IrregularLoop&) {
  return {};
}

Node comparable_form(const Model& model, NodeIndex index) {
  Node node = plain_form(model, index);
  if (!is_loop(node)) return node;
  onnx::NodeProto proto = model.data().node_proto(index);
  proto.clear_input();
  proto.clear_output();
  std::unordered_map<std::string, std::size_t> numbers;
  const auto numbered = [&](const std::string& tensor) {
    return std::to_string(numbers.emplace(tensor, numbers.size()).first->second);
  };
  for (const std::string& tensor : std::exchange(node.captures, {})) {
    numbered(tensor);
    node.inputs.push_back(tensor);
  }
  rename_tensors(proto, numbered);
  for (const onnx::GraphProto* body : bodies_of(proto))
    node.attributes["body"] = body_signature(model, *body);
  return node;
}

}  // namespace opsmith::graph
