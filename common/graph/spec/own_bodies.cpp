#include "graph/spec/own_bodies.h"

#include <onnx/defs/parser.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "graph/analysis/shaped_node.h"
#include "templates/render.h"

namespace opsmith::graph {
namespace {

/// Of a Col2Im, or 0 if that is not known.
std::int64_t image_axes(const Model& model, const Node& node) {
  const std::optional<TensorType> image = static_type(model, node.inputs.at(1));
  return image ? element_count(image->shape) : 0;
}

bool is_strided_beyond_planes(const ShapedNode& node) {
  const auto differs = [&](const char* name, std::int64_t plain) {
    return std::ranges::any_of(node.attribute(name, Shape{}),
                               [&](std::int64_t each) { return each != plain; });
  };
  const std::int64_t axes = image_axes(node.model, node.node);
  return axes > 0 && axes != 2 && (differs("strides", 1) || differs("dilations", 1) || differs("pads", 0));
}

bool takes_complex_signal(const ShapedNode& node) {
  const auto dimensions = value_info(node.model, node.node.inputs.at(0)).dimensions;
  return dimensions && dimensions->size() == 3 && dimensions->back().extent == 2;
}

/// With the nodes that need theirs; null for all.
const std::map<std::string, bool (*)(const ShapedNode&)> kOwnBodies{
    {"Col2Im", is_strided_beyond_planes},
    {"CumProd", nullptr},
    {"DFT",
     [](const ShapedNode& node) { return node.integer("inverse") != 0 && node.integer("onesided") != 0; }},
    {"DeformConv", nullptr},
    {"STFT", takes_complex_signal},
    {"TensorScatter", nullptr},
};

}  // namespace

bool may_have_own_body(const std::string& op_type) {
  return kOwnBodies.contains(op_type);
}

bool has_own_body(const Model& model, NodeIndex index) {
  const auto found = kOwnBodies.find(qualified_type(model.nodes()[index]));
  return found != kOwnBodies.end() &&
         (found->second == nullptr || found->second({model, plain_form(model, index)}));
}

onnx::FunctionProto own_body(const Model& model, NodeIndex index) {
  const Node node = plain_form(model, index);
  if (const auto image = value_info(model, node.inputs.at(0)).dimensions;
      node.op_type == "DeformConv" && image && image->size() != 4) {
    throw InputError({.rule = "RUN002",
                      .where = model.origin(),
                      .what = "ONNX Runtime cannot run DeformConv, and opsmith only over two axes",
                      .fix = "export that layer over two axes, or in other operators"});
  }
  nlohmann::json facts{{"opset", model.opset()}, {"given", nlohmann::json::array()}};
  if (node.op_type == "Col2Im") facts["spatial_axes"] = image_axes(model, node);
  for (const std::string& input : node.inputs) facts["given"].push_back(!input.empty());
  for (const auto& [name, value] : node.attributes) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) facts[name] = *integer;
    if (const auto* word = std::get_if<std::string>(&value)) facts[name] = *word;
    if (const auto* integers = std::get_if<Shape>(&value)) facts[name] = *integers;
  }
  const std::string text = render(sformat("bodies/{}.onnxtxt", node.op_type), facts);
  onnx::FunctionProto body;
  if (const auto status = onnx::OnnxParser(text.c_str()).Parse(body); !status.IsOK())
    throw std::logic_error(status.ErrorMessage());
  return body;
}

}  // namespace opsmith::graph
