#pragma once
#include <string>
#include <vector>

#include "ascend/package/shipped.h"

// How PyTorch's users call an operator.
namespace opsmith::ascend {

/// One that follows the tensors.
struct SchemaArgument {
  std::string name;
  /// As the schema spells them.
  std::string type;
  std::string default_value;
};

[[nodiscard]] std::vector<SchemaArgument> schema_arguments(const RunTimeAttributes& attributes);
/// The definition's attributes. Those that were `given` in validation default to that value.
[[nodiscard]] std::vector<SchemaArgument> schema_arguments(
    const Definition& definition, const std::map<std::string, AttributeValue>& given);

/// Whether a schema can hold its default.
[[nodiscard]] bool has_plain_default(const SchemaArgument& argument);

/// "topk(Tensor x, int k=5) -> (Tensor, Tensor)"
[[nodiscard]] std::string torch_schema(const std::string& name, const std::vector<std::string>& inputs,
                                       const std::vector<SchemaArgument>& arguments, std::size_t outputs);
/// Its C++ function, without the semicolon.
[[nodiscard]] std::string torch_prototype(const std::string& name, const std::vector<std::string>& inputs,
                                          const std::vector<SchemaArgument>& arguments, std::size_t outputs);

}  // namespace opsmith::ascend
