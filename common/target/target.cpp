#include "target/target.h"

namespace opsmith::flow {

const Backend& backend_of(Vendor vendor) {
  return vendor == Vendor::Aie ? kAieBackend : kAscendBackend;
}

const Backend& backend_of(const Context& context, const Operator& op) {
  return backend_of(target_of(context, op));
}

fs::path report_folder(const Context& context, const Operator& op) {
  return context.workspace.op_build_folder(op.name) / backend_of(context, op).subfolder;
}

}  // namespace opsmith::flow
