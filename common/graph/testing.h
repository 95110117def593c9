#pragma once
#include <cmath>

#include "base/testing.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/io/io.h"
#include "graph/run.h"
#include "graph/spec/spec.h"
#include "graph/surgery/stitch.h"

// For tests: small models, and a way to run a stitched model without any operator library.
namespace opsmith::graph {

inline Model model_of(const std::string& graph, int opset = 21) {
  return parse_model(sformat("<ir_version: 10, opset_import: [\"\" : {}]>\n{}", opset, graph));
}

inline bool mentions(const Diagnostic& diagnostic, std::string_view words) {
  return opsmith::to_text(diagnostic).find(words) != std::string::npos;
}

inline std::vector<std::string> op_types(const Model& model) {
  std::vector<std::string> types;
  for (const Node& node : model.nodes()) types.push_back(qualified_type(node));
  return types;
}

inline TensorMap sample_inputs(const Model& model) {
  TensorMap inputs;
  for (const std::string& name : model.inputs()) {
    const TensorType type = require_static_type(model, name);
    std::vector<double> values(element_count(type.shape));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = 2 * std::sin(static_cast<double>(1 + i + 50 * inputs.size()));
    inputs[name] = make_tensor(type, values);
  }
  return inputs;
}

/// `stitched` with the operator my.op defined as a local function that computes `spec` and packs its outputs.
inline Model with_definition(const Model& stitched, const Model& spec) {
  std::string body;
  for (int number = 1; const auto value = constant_value(spec, sformat("c{}", number)); ++number) {
    const auto dtype = value->type.dtype == DType::Float32 ? "float" : name_of(value->type.dtype);
    body += sformat("c{} = Constant <value = {}{} {{{}}}> ()\n", number, dtype,
                    value->type.shape.empty() ? "" : opsmith::to_text(value->type.shape),
                    join(to_doubles(*value)));
  }
  const std::string text = to_text(spec);
  const std::size_t start = text.find("{\n") + 2;
  body += text.substr(start, text.find("\n}\n") - start);
  std::string result = spec.outputs().front();
  if (spec.outputs().size() > 1) {
    body += "\nflat = Constant <value_ints = [-1]> ()\n";
    for (const std::string& output : spec.outputs())
      body += sformat("flat_{0} = Reshape ({0}, flat)\n", output);
    body += sformat("packed = Concat <axis = 0> (flat_{})", join(spec.outputs(), ", flat_"));
    result = "packed";
  }
  const bool calls_demo = text.find("demo.") != std::string::npos;
  return parse_model(sformat(
      "{}\n<domain: \"my\", opset_import: [\"\" : {}{}]>\nop <shape, data_type> ({}) => ({}) {{\n{}\n}}",
      to_text(stitched), spec.opset(), calls_demo ? ", \"demo\" : 1" : "", join(spec.inputs()), result,
      body));
}

}  // namespace opsmith::graph
