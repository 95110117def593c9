#pragma once
#include <optional>
#include <string>
#include <vector>

#include "graph/surgery/selection.h"
#include "report/split.h"
#include "report/written.h"
#include "target/context.h"

namespace opsmith::flow {

/// The spec comes from `nodes` of `model`, from the file `spec` or from `formula`; with none it is the
/// identity.
/// The kernel and the tiler are generated, unless `adopt_from` or `by_hand` says otherwise.
struct NewOpRequest {
  std::string name;
  std::string domain = "mydomain";
  std::optional<std::string> model;
  /// The operator is made from the first region that they select.
  std::vector<std::string> nodes;
  graph::Widening widening;
  std::optional<fs::path> spec;
  std::optional<std::string> formula;
  /// An operator in the vendor's format.
  std::optional<fs::path> adopt_from;
  bool by_hand = false;
};

/// Writes ops/<name>, and lists it in the model's release.yaml if it comes from a model.
/// Bad input throws InputError and changes nothing.
[[nodiscard]] report::Written new_op(const Context& context, const NewOpRequest& request);

/// How new_op's operator would be split into phases. It writes only to the cache.
[[nodiscard]] report::Split preview_new_op(const Context& context, const NewOpRequest& request);

}  // namespace opsmith::flow
