#pragma once
#include <string>
#include <vector>

#include "ascend/package/shipped.h"

// The operator project that CANN builds.
namespace opsmith::ascend {

/// The opsets that ATC converts. CANN's own plugins name them as ours do, though its guide to plugins ends
/// at 15.
inline constexpr int kFirstPluginOpset = 9;
inline constexpr int kLastPluginOpset = 18;

struct CannOptions {
  /// RUN, SHARED or STATIC.
  std::string type = "RUN";
  std::string vendor_name = "customize";
  std::string compute_unit = "ascend910b";
};

/// Throws InputError USE001 for a value that CANN would refuse.
void check_options(const CannOptions& options);

/// One project for all the operators. Their plugins take the node op_type_of(name) in ATC's opsets
/// and in `opset`. Throws InputError PKG001 if two operators clash, PKG002 if one lacks the compute unit, and
/// PKG010 if an input or attribute has a name that CANN takes.
[[nodiscard]] FileSet cann_project(const std::vector<ShippedOperator>& operators, const CannOptions& options,
                                   int opset = kLastPluginOpset);

}  // namespace opsmith::ascend
