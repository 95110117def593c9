#pragma once
#include "ascendc/tiling_keys.h"

namespace ascend_model {
[[gnu::visibility("default")]] bool declare_instances(KeyFields declared, KeySelections selections);
}

// The build names the entry when it compiles a kernel.
#ifdef ASCEND_MODEL_ENTRY
#include "ascendc/keyed_entry.h"
#else
#define ASCENDC_TPL_ARGS_DECL(op, ...) ASCEND_DECLARE_KEY(__VA_ARGS__)
#define ASCENDC_TPL_SEL(...)       \
  ASCEND_SELECT_KEYS(__VA_ARGS__); \
  static const bool kHasInstances = ::ascend_model::declare_instances(kDeclaredKey, kSelectedKeys)
#endif
