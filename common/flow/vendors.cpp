#include "flow/vendors.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith::flow {

std::string name_of(Vendor vendor) {
  return vendor == Vendor::Aie ? "aie" : "ascend";
}

std::vector<Vendor> targets_of(const project::OpConfig& config) {
  std::vector<Vendor> vendors;
  for (const std::string& name : config.targets)
    vendors.push_back(name == name_of(Vendor::Aie) ? Vendor::Aie : Vendor::Ascend);
  return vendors;
}

bool has_target(const project::OpConfig& config, Vendor vendor) {
  return std::ranges::count(config.targets, name_of(vendor)) > 0;
}

void require_target(const Operator& op, Vendor vendor) {
  if (has_target(op.config, vendor)) return;
  throw InputError(
      {.rule = "USE001",
       .where = display_path(op.folder / "op.yaml"),
       .what = sformat("{} is an operator for {}, and not for {}", op.name, join(op.config.targets),
                       name_of(vendor)),
       .fix = sformat("add that target with `make generate OP={} TARGET={}`", op.name, name_of(vendor))});
}

Vendor target_of(const Context& context, const Operator& op) {
  const Vendor vendor = context.target.value_or(targets_of(op.config).front());
  require_target(op, vendor);
  return vendor;
}

}  // namespace opsmith::flow
