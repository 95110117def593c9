#pragma once
#include <tuple>

#include "model.h"
#include "tiling_keys.h"

// The kernel's half of template_argument.h, which includes it last.

/// A GM_ADDR of the global namespace, so that lookup by argument finds an entry that is declared later.
struct AscendModelAddress {
  operator uint8_t*() const { return address; }
  uint8_t* address;
};

namespace ascend_model {

template <uint64_t Number>
using TypeNumbered =
    std::tuple_element_t<Number == C_DT_BF16 ? C_DT_BOOL + 1 : Number,
                         std::tuple<float, half, int8_t, int32_t, uint8_t, void, int16_t, uint16_t, uint32_t,
                                    int64_t, uint64_t, double, bool, bfloat16_t>>;

template <const KeySelections& Selections, size_t Number>
struct KeyedInstance {
  static constexpr uint64_t argument(const char* name) { return argument_of(Selections, Number, name); }
  static bool is_launched(KeyFields declared) {
    return tiling_key() != kNoKey &&
           tiling_key() == packed_key(declared, [](const KeyField& field) { return argument(field.name); });
  }
};

template <const KeySelections& Selections, size_t... Numbers, typename Launch>
void launch_instance(KeyFields declared, std::index_sequence<Numbers...>, Launch launch) {
  const auto launches = [&](auto instance) {
    if (!instance.is_launched(declared)) return false;
    state_task_type(instance.argument("kernel_type") == ASCENDC_TPL_AIV_ONLY, Stated::ForInstance);
    launch(instance);
    return true;
  };
  if (!(launches(KeyedInstance<Selections, Numbers>()) || ...)) reject_tiling_key();
}

}  // namespace ascend_model

// NOLINTBEGIN(bugprone-macro-parentheses): these take declarations and lists
#define ASCEND_KEY_ARGUMENT(kind, name, ...) ASCEND_KEY_##kind(name)
#define ASCEND_KEY_NUMBER(name) Instance::argument(name)
#define ASCEND_KEY_PLACE ASCEND_KEY_NUMBER
#define ASCEND_KEY_TYPE(name) ::ascend_model::TypeNumbered<Instance::argument(name)>

#define ASCENDC_TPL_ARGS_DECL(op, ...)                                               \
  template <typename Instance, typename... Addresses>                                \
  void ascend_model_instance(Instance, Addresses... addresses) {                     \
    ASCEND_MODEL_ENTRY<ASCEND_EACH(ASCEND_KEY_ARGUMENT, __VA_ARGS__)>(addresses...); \
  }                                                                                  \
  ASCEND_DECLARE_KEY(__VA_ARGS__)

#define ASCENDC_TPL_SEL(...)                                                                       \
  ASCEND_SELECT_KEYS(__VA_ARGS__);                                                                 \
  template <typename... Addresses>                                                                 \
  void ascend_model_by_key(Addresses... addresses) {                                               \
    ::ascend_model::launch_instance<kSelectedKeys>(                                                \
        kDeclaredKey, std::make_index_sequence<::ascend_model::instances_in_all(kSelectedKeys)>(), \
        [&](auto instance) { ascend_model_instance(instance, addresses...); });                    \
  }

/// Calls the entry, which need not be a template just because it has keys.
#define ASCEND_MODEL_BY_KEY(...)                                    \
  [](auto... addresses) {                                           \
    if constexpr (requires { ASCEND_MODEL_ENTRY(addresses...); }) { \
      ASCEND_MODEL_ENTRY(addresses...);                             \
    } else {                                                        \
      ascend_model_by_key(AscendModelAddress{addresses}...);        \
    }                                                               \
  }(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
