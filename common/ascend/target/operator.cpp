#include "ascend/target/operator.h"

#include <algorithm>

#include "ascend/emit/emit.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::flow {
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

ascend::Signature signature_for(const graph::Model& spec, DType floats) {
  return {dtypes_on_device(spec, spec.inputs(), floats), dtypes_on_device(spec, spec.outputs(), floats)};
}

/// "(float16, int64) -> float16"
std::string signature_text(const ascend::Signature& signature) {
  const auto names = [](const std::vector<DType>& dtypes) {
    std::vector<std::string_view> list;
    for (const DType dtype : dtypes) list.push_back(name_of(dtype));
    return join(list);
  };
  return sformat("({}) -> {}", names(signature.inputs), names(signature.outputs));
}

}  // namespace

fs::path ascend_folder(const Operator& op) {
  return op.folder / kAscendFolder;
}

std::vector<DType> ascend_dtypes(const graph::Model& spec) {
  const ascend::Signature own = signature_for(spec, DType::Float32);
  if (own != signature_for(spec, DType::Float16)) return {DType::Float16, DType::BFloat16, DType::Float32};
  for (const auto* dtypes : {&own.inputs, &own.outputs}) {
    if (const auto found = std::ranges::find_if(*dtypes, is_float); found != dtypes->end()) return {*found};
  }
  return {DType::Float32};
}

std::vector<DType> ascend_dtypes(const graph::Model& spec, const ascend::Definition& definition) {
  std::vector<DType> dtypes = ascend_dtypes(spec);
  std::erase_if(dtypes, [&](DType floats) {
    return std::ranges::count(definition.signatures, signature_for(spec, floats)) == 0;
  });
  return dtypes;
}

Diagnostics unchecked_signatures(const Operator& op, const ascend::Definition& definition) {
  std::vector<ascend::Signature> others = definition.signatures;
  for (const DType floats : ascend_dtypes(op.spec)) std::erase(others, signature_for(op.spec, floats));
  if (others.empty()) return {};
  std::vector<std::string> texts;
  for (const ascend::Signature& signature : others) texts.push_back(signature_text(signature));
  return {{.rule = "VAL002",
           .severity = ascend_dtypes(op.spec, definition).empty() ? Severity::Error : Severity::Warning,
           .where = display_path(ascend_folder(op) / "op_host"),
           .what = sformat("the spec is {}, so it cannot check {}",
                           signature_text(signature_for(op.spec, DType::Float32)), join(texts, "; ")),
           .fix =
               "give the definition the spec's inputs and outputs, in their order; its float32 tensors may "
               "all be float16 or bfloat16"}};
}

ascend::HostOperator load_ascend_operator(const Context& context, const Operator& op) {
  const fs::path folder = ascend_folder(op);
  if (!fs::is_directory(folder)) {
    throw InputError({.rule = "IO001",
                      .where = display_path(folder),
                      .what = "op.yaml lists the target ascend, but this folder is missing",
                      .fix = sformat("run `make generate OP={} TARGET=ascend`", op.name)});
  }
  ascend::HostOperator loaded = ascend::load_on_host(ascend::bundle(folder), folder, context.cache());
  if (const Diagnostics found = unchecked_signatures(op, loaded.definition); has_errors(found))
    throw CheckError(found);
  return loaded;
}

std::map<std::string, ascend::AttributeValue> ascend_attributes(const Operator& op) {
  std::map<std::string, ascend::AttributeValue> attributes;
  for (const auto& [name, attribute] : op.custom.attributes) {
    std::visit(
        [&]<typename Value>(const Value& value) {
          if constexpr (std::is_constructible_v<ascend::AttributeValue, Value>) attributes[name] = value;
        },
        attribute);
  }
  return attributes;
}

ascend::Call ascend_call(const Operator& op, std::vector<Tensor> inputs, DType floats) {
  for (Tensor& input : inputs) {
    const DType stored = reference::stored_dtype(input.type.dtype, floats);
    if (stored != input.type.dtype) input = cast(input, stored);
  }
  return {std::move(inputs), ascend_attributes(op)};
}

std::vector<ascend::CallResult> run_ascend_calls(const Context& context, const ascend::HostOperator& loaded,
                                                 const std::vector<ascend::Call>& calls) {
  return ascend::run_on_host(loaded, calls, context.cache(), {.time_limit = context.sim.time_limit},
                             context.sim.threads);
}

}  // namespace opsmith::flow
