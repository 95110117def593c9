// An operator's files from its formula: a kernel function and a line of the tiler for each step.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <regex>
#include <span>

#include "aie/emit/adapter.h"
#include "aie/emit/emit.h"
#include "aie/emit/exact_codes.h"
#include "aie/emit/fusion/fusion.h"
#include "aie/emit/map_homes.h"
#include "aie/emit/named_steps.h"
#include "aie/emit/rowwise.h"
#include "aie/emit/scaffold.h"
#include "aie/emit/stack_size.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

using ir::Family;

/// What one step adds to the operator's files.
struct StepText {
  /// The kernel function's, if it has one.
  Lines body;
  std::string signature;
  int inputs = 2;
  /// The tiler's class, and the arguments of its own.
  std::string schedule;
  Lines settings;
  /// How many of its first operands come through an asynchronous port.
  int held_inputs = 0;
};

/// A kernel that works on tiles holds its output, since several may add up to one result.
std::string tile_signature(const std::string& function, std::string_view kernel, int held_inputs = 0) {
  return kernel_signature(function, 2, sformat("oplib::k{}Params", camel_case(kernel)),
                          /*holds_output=*/true, held_inputs);
}

/// The statement that ends a kernel function, and hands its ports to the library.
std::string library_call(std::string_view kernel, const Lines& types, const std::string& arguments) {
  return listed(sformat("oplib::{}<{}>(", kernel, join(types)), {arguments}, ");", /*indent=*/2);
}

/// Dense bfloat16 tensors all have their rows along the last axis, so a pointwise step reads them in place.
bool may_need_copy(const fusion::Step& step) {
  const auto is_bfloat16 = [](const fusion::Stored& stored) { return stored.type == DType::BFloat16; };
  return step.family != Family::Pointwise || !is_bfloat16(step.result) ||
         !std::ranges::all_of(step.reads, is_bfloat16);
}

class Emitter {
 public:
  explicit Emitter(const NamedSteps& steps) : steps_(steps), formula_(steps.formula()) {}

  FileSet emit() {
    nlohmann::json functions = nlohmann::json::array();
    Lines schedule;
    const std::optional<PackedScalars>& scalars = steps_.scalars();
    std::vector<bool> async_inputs(scalars ? scalars->tensors.size() + 1 : formula_.inputs.size());
    if (scalars) async_inputs.back() = scalars->makes_table;
    bool async_output = false;
    const fusion::Step* first_join = nullptr;
    std::vector<StepText> texts;
    Lines works;
    for (const fusion::Step& step : steps_.all()) {
      texts.push_back(text_of(step));
      works.push_back(only_joins_terms(step) ? "" : work_of(step, texts.back()));
    }
    for (std::size_t number = 0; number < texts.size(); ++number) {
      const fusion::Step& step = steps_.all()[number];
      const StepText& text = texts[number];
      for (int place = 0; place < std::min<int>(text.held_inputs, step.reads.size()); ++place) {
        if (step.reads[place].tensor < std::ssize(async_inputs))
          async_inputs[step.reads[place].tensor] = true;
      }
      async_output = step.family != Family::Pointwise;
      // A quantised node has such a pass for each scale. One function does them all, to spare program memory.
      if (only_joins_terms(step) && first_join == nullptr) first_join = &step;
      const fusion::Step& owner =
          only_joins_terms(step) ? *first_join : steps_.all()[owner_of(number, works)];
      schedule.push_back(step_line(step, text, steps_.function_name(owner)));
      if (&owner == &step && !text.body.empty())
        functions.push_back(function_data(text, steps_.purpose_of(step)));
    }
    if (formula_.outputs.size() > 1) schedule.push_back(stack_line());
    if (std::ranges::any_of(steps_.all(), may_need_copy)) {
      headers_.insert("reorder");
      const StepText reorder{.body = {"oplib::reorder(in1, in2, out, lp_params);"},
                             .signature = tile_signature(steps_.name() + "_reorder", "reorder")};
      functions.push_back(
          function_data(reorder, "Copies what a DMA cannot follow, at the shapes that need it."));
    }
    if (!imports_.contains("tiles")) imports_["pointwise_knobs"].insert("POINTWISE_KNOBS");
    Lines imports;
    for (const auto& [module, names] : imports_)
      imports.push_back(sformat("from oplib.{} import {}", module, join(names)));
    return render_files({{"name", steps_.name()},
                         {"formula", ir::to_lines(formula_)},
                         {"stack_size", stack_bytes(formula_, steps_.all())},
                         {"async_inputs", async_inputs},
                         {"async_output", async_output},
                         {"headers", headers_},
                         {"aliases", aliases_},
                         {"functions", functions},
                         {"imports", imports},
                         {"knobs", imports_.contains("tiles") ? "TILE_KNOBS" : "POINTWISE_KNOBS"},
                         {"steps", schedule}},
                        "generated");
  }

 private:
  static nlohmann::json function_data(const StepText& text, const std::string& purpose) {
    return {{"purpose", purpose},
            {"type_parameters", text.inputs == 1 ? "typename In" : "typename In1, typename In2"},
            {"signature", text.signature},
            {"body", text.body}};
  }

  /// The body of the step's function, with places for the names of its tensors.
  [[nodiscard]] std::string work_of(const fusion::Step& step, const StepText& text) const {
    std::vector<fusion::Stored> tensors = step.reads;
    tensors.push_back(step.result);
    std::string work = join(text.body, "\n");
    for (std::size_t place = 0; place < tensors.size(); ++place) {
      const std::regex name(
          sformat(R"(([ (]){}(?=[ ,);]))", to_identifier(steps_.tensor_name(tensors[place].tensor))));
      work = std::regex_replace(work, name, sformat("$1#{}", place));
    }
    return work;
  }

  /// The step whose function a step runs. Many that do the same, as those of an unrolled loop do, would fill
  /// program memory. They share the last one's, which may have the operator's name.
  static std::size_t owner_of(std::size_t step, const Lines& works) {
    constexpr int kMostAlike = 3;
    if (works[step].empty() || std::ranges::count(works, works[step]) <= kMostAlike) return step;
    return std::find(works.rbegin(), works.rend(), works[step]).base() - works.begin() - 1;
  }

  [[nodiscard]] bool only_joins_terms(const fusion::Step& step) const {
    return step.family == Family::Pointwise && !step.output && step.result.type == DType::Float32 &&
           formula_.applies(step.result.value, "join_terms") &&
           std::ranges::equal(step.reads, formula_.values[step.result.value].arguments, {},
                              &fusion::Stored::value);
  }

  /// The step's template arguments: the result's type, then those of the reads.
  static Lines types_of(const fusion::Step& step) {
    Lines types{stored_type_name(step.result.type)};
    for (const fusion::Stored& read : step.reads) types.push_back(stored_type_name(read.type));
    return types;
  }

  /// What a vector of this type is in registers.
  std::string lanes_of(DType type) {
    if (type != DType::BFloat16 && type != DType::Float32) return sformat("oplib::Lanes<{}>", name_of(type));
    return *aliases_.insert(type == DType::BFloat16 ? "Narrow" : "Wide").first;
  }

  StepText text_of(const fusion::Step& step) {
    if (step.map) return map_text(step, formula_.values[*step.map]);
    if (const std::optional<PackedScalars>& scalars = steps_.scalars()) return scalars_text(step, *scalars);
    return step.family == Family::Rowwise ? rowwise_text(step) : pointwise_text(step);
  }

  StepText pointwise_text(const fusion::Step& step) {
    ValueNames names;
    Lines parameters;
    for (const fusion::Stored& read : step.reads) {
      names[read.value] = steps_.tensor_name(read.tensor);
      parameters.push_back(sformat("{} {}", lanes_of(read.type), names[read.value]));
    }
    const int inputs = step.reads.size() == 1 ? 1 : 2;
    Lines body = StatementWriter(formula_, headers_)
                     .function("compute", parameters, names, step.result.value,
                               steps_.tensor_name(step.result.tensor));
    const std::string ports = inputs == 1 ? "in.data()" : "in1.data(), in2.data()";
    body.push_back(library_call("pointwise", types_of(step), ports + ", out.data(), lp_params, compute"));
    headers_.insert("pointwise");
    imports_["pointwise_step"].insert("Pointwise");
    return {body, kernel_signature(steps_.function_name(step), inputs, "oplib::kPointwiseParams"), inputs,
            "Pointwise"};
  }

  StepText scalars_text(const fusion::Step& step, const PackedScalars& scalars) {
    Lines types{stored_type_name(step.result.type)};
    Lines parameters;
    for (const int input : scalars.tensors) {
      const DType type = fusion::exact_storage(formula_, input);
      types.push_back(stored_type_name(type));
      parameters.push_back(sformat("{} {}", lanes_of(type), formula_.inputs[input]));
    }
    Lines body = function_of_scalars("with_scalars", formula_, scalars, parameters, headers_);
    const std::string function = steps_.function_name(step);
    if (scalars.makes_table) {
      body.push_back(library_call("lookup", types, "in1, in2, out, lp_params, with_scalars"));
      headers_.insert("lookup");
      imports_["lookup"].insert("Lookup");
      return {body,
              kernel_signature(function, 2, "oplib::kLookupParams", /*holds_output=*/false, /*held_inputs=*/1,
                               /*first_held=*/2),
              2, "Lookup"};
    }
    body.push_back(library_call("pointwise_with_scalars", types,
                                "in1.data(), in2.data(), out.data(), lp_params, with_scalars"));
    headers_.insert("scalars");
    imports_["pointwise_step"].insert("Pointwise");
    return {body, kernel_signature(function, 2, "oplib::kPointwiseParams"), 2, "Pointwise"};
  }

  StepText rowwise_text(const fusion::Step& step) {
    Lines names;
    for (const fusion::Stored& read : step.reads) names.push_back(steps_.tensor_name(read.tensor));
    StatementWriter writer(formula_, headers_);
    RowwiseFunction function = rowwise_function(formula_, step, names, writer);
    function.lines.push_back(library_call("rowwise", types_of(step), "in1, in2, out, lp_params, compute"));

    std::ranges::transform(function.reductions, function.reductions.begin(), quote);
    Lines settings{sformat("axes=[{}]", join(step.axes)),
                   sformat("reductions=[{}]", join(function.reductions))};
    if (step.reduced_reads < step.reads.size()) settings.push_back(sformat("reduced={}", step.reduced_reads));
    if (step.unreduced_reads.size() < step.reads.size())
      settings.push_back(sformat("shaped_by=[{}]", join(step.unreduced_reads)));
    if (function.keeps) settings.emplace_back("keeps=True");
    return tile_text(step, "rowwise", "rowwise", function.lines, settings);
  }

  StepText map_text(const fusion::Step& step, const ir::Value& map) {
    const ir::MapKind& kind = ir::find_map(map.primitive);
    const MapHome home = home_of(kind.name);
    const std::string module(home.module);
    Lines settings;
    for (const auto& [name, setting] : map.settings) settings.push_back(name + "=" + ir::to_text(setting));
    if (kind.family == Family::Layout) {
      imports_[module].insert(camel_case(kind.name));
      return {.schedule = camel_case(kind.name), .settings = settings};
    }

    Lines body;
    std::string functions;
    const auto fuse = [&](const std::string& name, ir::ValueId from, ir::ValueId to) {
      functions += from == to ? ", oplib::Unchanged{}" : ", " + name;
      const std::string value = ir::unused_name(formula_, "value");
      if (from != to)
        append(body,
               StatementWriter(formula_, headers_).function(name, {"auto " + value}, {{from, value}}, to));
    };
    if (map.body) {
      append(body, StatementWriter(*map.body, headers_).whole_function("advance"));
      functions += ", advance";
    }
    if (kind.handling == ir::Handling::Computes) {
      if (!map.body) fuse("before", step.reads.front().value, map.arguments.front());
      fuse("after", step.map.value(), step.result.value);
    }
    if (kind.handling == ir::Handling::PreparesAndContracts) {
      std::vector<int> prepared;
      for (const int side : {0, 1}) {
        fuse(side == 0 ? "before_left" : "before_right", step.reads[side].value, map.arguments[side]);
        if (step.reads[side].value != map.arguments[side]) prepared.push_back(side);
      }
      if (!prepared.empty()) settings.push_back(sformat("before=[{}]", join(prepared)));
    }
    if (ir::contracts(map)) {
      functions += step.map == step.result.value ? ", oplib::Unchanged{}" : ", after";
      if (step.map != step.result.value) append(body, epilogue_of(step, map));
    }
    Lines arguments;
    for (const std::string& word : map.variant) arguments.push_back("oplib::" + camel_case(word));
    append(arguments, types_of(step));
    body.push_back(library_call(kind.name, arguments, "in1, in2, out, lp_params" + functions));
    return tile_text(step, kind.name, module, body, settings, home.held_arguments);
  }

  /// The function `after` of a product's sum and its extras.
  Lines epilogue_of(const fusion::Step& step, const ir::Value& product) {
    ValueNames names{{step.map.value(), ir::unused_name(formula_, "sum")}};
    Lines parameters{"auto " + names.begin()->second};
    for (const fusion::Stored& extra : std::span(step.reads).subspan(product.arguments.size())) {
      names[extra.value] = steps_.tensor_name(extra.tensor);
      parameters.push_back("auto " + names[extra.value]);
    }
    return StatementWriter(formula_, headers_).function("after", parameters, names, step.result.value);
  }

  StepText tile_text(const fusion::Step& step, std::string_view name, const std::string& module,
                     const Lines& body, const Lines& settings, int held_inputs = 0) {
    headers_.insert(module);
    imports_[module].insert(camel_case(name));
    imports_["tiles"].insert("TILE_KNOBS");
    return {body,     tile_signature(steps_.function_name(step), name, held_inputs),
            2,        camel_case(name),
            settings, held_inputs};
  }

  std::string stack_line() {
    std::vector<int> planes;
    for (const fusion::Step& step : steps_.all()) {
      if (step.output) planes.push_back(step.result.tensor);
    }
    imports_["stack"].insert("Stack");
    return sformat("Stack(reads=[{}]),", join(planes));
  }

  [[nodiscard]] std::string step_line(const fusion::Step& step, const StepText& text,
                                      const std::string& function) const {
    std::vector<int> reads;
    for (const fusion::Stored& read : step.reads) reads.push_back(read.tensor);
    int result = step.result.tensor;
    if (const std::optional<PackedScalars>& scalars = steps_.scalars()) {
      // The one step reads all operands.
      result = static_cast<int>(scalars->tensors.size()) + 1;
      reads.resize(result);
      std::iota(reads.begin(), reads.end(), 0);
    }
    Lines arguments;
    if (!text.body.empty()) arguments.push_back(quote(function));
    arguments.push_back(sformat("reads=[{}]", join(reads)));
    if (!text.body.empty() && step.result.type != DType::BFloat16)
      arguments.push_back("element=" + quote(stored_type_name(step.result.type)));
    append(arguments, text.settings);
    return listed(text.schedule + "(", arguments, sformat("),  # {}", result), /*indent=*/4);
  }

  const NamedSteps& steps_;
  const ir::Formula& formula_;
  std::set<std::string> headers_;
  std::set<std::string> aliases_;
  std::map<std::string, std::set<std::string>> imports_{{"chain", {"schedule_chain"}}};
};

}  // namespace

bool is_plain_pointwise(const ir::Formula& formula) {
  const auto is_bfloat16 = [](DType type) { return type == DType::BFloat16; };
  const auto is_plain = [&](const fusion::Step& step) {
    const auto fits = [&](const fusion::Stored& read) {
      return read.tensor < std::ssize(formula.inputs) ? is_bfloat16(read.type) : read.type == DType::Float32;
    };
    return std::ranges::all_of(step.reads, fits) && (!step.output || is_bfloat16(step.result.type));
  };
  return formula.is_pointwise() && !has_exact_inputs(formula) &&
         std::ranges::all_of(fusion::split_into_steps(formula), is_plain);
}

FileSet emit_generated(const std::string& name, const ir::Formula& formula) {
  const NamedSteps steps(name, formula);
  FileSet files = Emitter(steps).emit();
  if (!steps.weights().empty() || has_exact_inputs(formula) || steps.scalars())
    files["before.onnxtxt"] = operands_adapter(name, formula, steps.weights());
  return files;
}

}  // namespace opsmith::aie
