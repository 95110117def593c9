#include "graph/spec/own_bodies.h"

#include <onnx/defs/parser.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "templates/render.h"

namespace opsmith::graph {

bool has_own_body(const std::string& op_type) {
  return op_type == "CumProd" || op_type == "DeformConv" || op_type == "TensorScatter";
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
