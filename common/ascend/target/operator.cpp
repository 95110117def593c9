#include "ascend/target/operator.h"

#include <algorithm>

#include "ascend/target/knobs.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::ascend {
namespace {

std::vector<DType> dtypes_on_device(const graph::Model& spec, const std::vector<std::string>& tensors,
                                    DType floats) {
  std::vector<DType> dtypes;
  for (const std::string& tensor : tensors) {
    dtypes.push_back(
        reference::stored_dtype(graph::value_info(spec, tensor).dtype.value_or(DType::Float32), floats));
  }
  return dtypes;
}

Signature signature_for(const graph::Model& spec, DType floats) {
  return {dtypes_on_device(spec, spec.inputs(), floats), dtypes_on_device(spec, spec.outputs(), floats)};
}

/// "(float16, int64) -> float16"
std::string signature_text(const Signature& signature) {
  const auto names = [](const std::vector<DType>& dtypes) {
    std::vector<std::string_view> list;
    for (const DType dtype : dtypes) list.push_back(name_of(dtype));
    return join(list);
  };
  return sformat("({}) -> {}", names(signature.inputs), names(signature.outputs));
}

}  // namespace

fs::path source_folder(const Operator& op) {
  return op.folder / kAscendFolder;
}

std::vector<DType> float_choices(const graph::Model& spec) {
  const Signature own = signature_for(spec, DType::Float32);
  if (own != signature_for(spec, DType::Float16)) return {DType::Float16, DType::BFloat16, DType::Float32};
  for (const auto* dtypes : {&own.inputs, &own.outputs}) {
    if (const auto found = std::ranges::find_if(*dtypes, is_float); found != dtypes->end()) return {*found};
  }
  return {DType::Float32};
}

std::vector<DType> float_choices(const graph::Model& spec, const Definition& definition) {
  std::vector<DType> dtypes = float_choices(spec);
  std::erase_if(dtypes, [&](DType floats) {
    return std::ranges::count(definition.signatures, signature_for(spec, floats)) == 0;
  });
  return dtypes;
}

Diagnostics unchecked_signatures(const Operator& op, const Definition& definition) {
  std::vector<Signature> others = definition.signatures;
  for (const DType floats : float_choices(op.spec)) std::erase(others, signature_for(op.spec, floats));
  if (others.empty()) return {};
  std::vector<std::string> texts;
  for (const Signature& signature : others) texts.push_back(signature_text(signature));
  return {{.rule = "VAL002",
           .severity = float_choices(op.spec, definition).empty() ? Severity::Error : Severity::Warning,
           .where = display_path(source_folder(op) / "op_host"),
           .what = sformat("the spec is {}, so it cannot check {}",
                           signature_text(signature_for(op.spec, DType::Float32)), join(texts, "; ")),
           .fix =
               "give the definition the spec's inputs and outputs, in their order; its float32 tensors may "
               "all be float16 or bfloat16"}};
}

HostOperator load_host_operator(const Context& context, const Operator& op) {
  const fs::path folder = source_folder(op);
  if (!fs::is_directory(folder)) {
    throw InputError({.rule = "IO001",
                      .where = display_path(folder),
                      .what = "op.yaml lists the target ascend, but this folder is missing",
                      .fix = sformat("run `make generate OP={} TARGET=ascend`", op.name)});
  }
  HostOperator loaded = load_on_host(sources_of(op), folder, context.cache());
  if (const Diagnostics found = unchecked_signatures(op, loaded.definition); has_errors(found))
    throw CheckError(found);
  return loaded;
}

std::map<std::string, AttributeValue> call_attributes(const graph::Attributes& given) {
  std::map<std::string, AttributeValue> attributes;
  for (const auto& [name, attribute] : given) {
    std::visit(
        [&]<typename Value>(const Value& value) {
          if constexpr (std::is_constructible_v<AttributeValue, Value>) attributes[name] = value;
        },
        attribute);
  }
  return attributes;
}

Call call_of(const Operator& op, std::vector<Tensor> inputs, DType floats) {
  for (Tensor& input : inputs) {
    const DType stored = reference::stored_dtype(input.type.dtype, floats);
    if (stored != input.type.dtype) input = cast(input, stored);
  }
  return {std::move(inputs), call_attributes(op.custom.attributes)};
}

std::vector<CallResult> run_calls(const Context& context, const HostOperator& loaded,
                                  const std::vector<Call>& calls) {
  return run_on_host(loaded, calls, context.cache(), {.time_limit = context.sim.time_limit},
                     context.sim.threads);
}

}  // namespace opsmith::ascend
