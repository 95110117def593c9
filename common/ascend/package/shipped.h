#pragma once
#include <map>
#include <string>

#include "ascend/emit/attributes.h"
#include "ascend/host/host.h"

namespace opsmith::ascend {

/// What the projects need of an operator.
struct ShippedOperator {
  std::string name;
  HostOperator host;
  /// The same for all its nodes. A generated operator has none.
  std::map<std::string, AttributeValue> attributes;
  /// Of a generated operator, those that its sources take.
  RunTimeAttributes run_time;
  /// For its folder in a PyTorch project: design.md, and test/signature<k>_<n>.npz. Case n of signature k
  /// holds input_<i>, expected_<o>,  and for floats limits_<o>, which is the gate's threshold and eps.
  FileSet torch_files;
};

/// Every template below scaffold/<folder>, rendered, by its path there.
[[nodiscard]] FileSet render_folder(const std::string& folder, const nlohmann::json& data);

}  // namespace opsmith::ascend
