#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>

// Template tiling keys: the host side packs the entry's template arguments into a key, and the launch
// calls the instance that has that key. A PyTorch project takes a copy, which it includes in a namespace.
enum { ASCENDC_TPL_UI_RANGE, ASCENDC_TPL_UI_LIST, ASCENDC_TPL_UI_MIX };
enum {
  C_DT_FLOAT = 0,
  C_DT_FLOAT16 = 1,
  C_DT_INT8 = 2,
  C_DT_INT32 = 3,
  C_DT_UINT8 = 4,
  C_DT_INT16 = 6,
  C_DT_UINT16 = 7,
  C_DT_UINT32 = 8,
  C_DT_INT64 = 9,
  C_DT_UINT64 = 10,
  C_DT_DOUBLE = 11,
  C_DT_BOOL = 12,
  C_DT_BF16 = 27
};
enum { C_FORMAT_ND = 2 };
enum { ASCENDC_TPL_AIV_ONLY, ASCENDC_TPL_MIX_AIV_1_0 };
enum { ASCENDC_TPL_1_BW = 1, ASCENDC_TPL_2_BW = 2, ASCENDC_TPL_4_BW = 4, ASCENDC_TPL_8_BW = 8 };

namespace ascend_model {

inline constexpr uint64_t kNoKey = UINT64_MAX;

/// How a key holds an argument: as its place among the declared values, or as the number or type that it is.
enum class KeyCode { PLACE, NUMBER, TYPE };

/// The values that one template argument may have.
struct KeyField {
  /// Unless `form` is a list, `given` starts with a number of ranges, and then the two ends of each.
  template <typename... Values>
  constexpr KeyField(const char* field, int width, KeyCode held_as, int form, Values... given)
      : name(field), bits(width), held(held_as) {
    const uint64_t list[] = {static_cast<uint64_t>(given)...};
    size_t at = 0;
    if (form != ASCENDC_TPL_UI_LIST) {
      for (at = 1; at <= 2 * list[0]; at += 2) {
        for (uint64_t value = list[at]; value <= list[at + 1]; ++value) values[count++] = value;
      }
    }
    for (; at < sizeof...(given); ++at) values[count++] = list[at];
  }

  /// What stands for `value` in a key.
  [[nodiscard]] constexpr uint64_t code(uint64_t value) const {
    if (held != KeyCode::PLACE) return value;
    for (size_t at = 0; at < count; ++at) {
      if (values[at] == value) return at;
    }
    return kNoKey;
  }

  const char* name;
  int bits;
  KeyCode held;
  size_t count = 0;
  uint64_t values[256] = {};
};
using KeyFields = std::initializer_list<KeyField>;
using KeySelections = std::initializer_list<KeyFields>;

/// `value_of` gives each field's value, in their order. The first takes the lowest bits.
template <typename ValueOf>
constexpr uint64_t packed_key(KeyFields declared, ValueOf value_of) {
  uint64_t key = 0;
  int shift = 0;
  for (const KeyField& field : declared) {
    const uint64_t code = field.code(value_of(field));
    if (code >> field.bits != 0) return kNoKey;
    key |= code << shift;
    shift += field.bits;
  }
  return key;
}

template <typename... Values>
constexpr uint64_t key_of(KeyFields declared, Values... given) {
  const uint64_t values[] = {static_cast<uint64_t>(given)...};
  size_t next = 0;
  if (declared.size() != sizeof...(given)) return kNoKey;
  return packed_key(declared, [&](const KeyField&) { return values[next++]; });
}

constexpr size_t instances_in(KeyFields selection) {
  size_t count = 1;
  for (const KeyField& field : selection) count *= field.count;
  return count;
}
constexpr size_t instances_in_all(KeySelections selections) {
  size_t count = 0;
  for (const KeyFields selection : selections) count += instances_in(selection);
  return count;
}

/// Instances are numbered through every combination of every selection.
constexpr uint64_t argument_of(KeySelections selections, size_t instance, const char* name) {
  const KeyFields* selection = selections.begin();
  while (instance >= instances_in(*selection)) instance -= instances_in(*selection++);
  for (const KeyField& field : *selection) {
    if (__builtin_strcmp(field.name, name) == 0) return field.values[instance % field.count];
    instance /= field.count;
  }
  return kNoKey;
}

}  // namespace ascend_model

// NOLINTBEGIN(bugprone-macro-parentheses): these take declarations and lists
// A declaration is a KeyCode, and then the other arguments of its KeyField.
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) (PLACE, #name, bits, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) (NUMBER, #name, 1, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_DECL(name, ...) (NUMBER, #name, 8, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) (TYPE, #name, 8, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_INPUT(index) ascend_model::kNoKey
#define ASCENDC_TPL_OUTPUT ASCENDC_TPL_INPUT

#define ASCENDC_TPL_UINT_SEL(name, ...) \
  ascend_model::KeyField(#name, 0, ascend_model::KeyCode::NUMBER, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_SEL(name, ...) ASCENDC_TPL_UINT_SEL(name, ASCENDC_TPL_UI_LIST, __VA_ARGS__)
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_BOOL_SEL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_BOOL_SEL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_BOOL_SEL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) ASCENDC_TPL_BOOL_SEL(kernel_type, type)
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}

#define GET_TPL_TILING_KEY(...) ascend_model::key_of(kDeclaredKey, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

// Applies `macro` to each of up to 17 lists in brackets. Each rescan takes one more.
#define ASCEND_EACH(macro, ...) ASCEND_SCAN_16(ASCEND_EACH_STEP(macro, __VA_ARGS__))
#define ASCEND_EACH_STEP(macro, first, ...) \
  macro first __VA_OPT__(, ASCEND_EACH_NEXT ASCEND_BRACKETS(macro, __VA_ARGS__))
#define ASCEND_EACH_NEXT() ASCEND_EACH_STEP
#define ASCEND_BRACKETS ()
#define ASCEND_SCAN_16(...) ASCEND_SCAN_4(ASCEND_SCAN_4(ASCEND_SCAN_4(ASCEND_SCAN_4(__VA_ARGS__))))
#define ASCEND_SCAN_4(...) ASCEND_SCAN(ASCEND_SCAN(ASCEND_SCAN(ASCEND_SCAN(__VA_ARGS__))))
#define ASCEND_SCAN(...) __VA_ARGS__

#define ASCEND_KEY_FIELD(code, name, bits, ...) \
  ascend_model::KeyField(name, bits, ascend_model::KeyCode::code, __VA_ARGS__)
#define ASCEND_DECLARE_KEY(...) \
  static constexpr ascend_model::KeyFields kDeclaredKey = {ASCEND_EACH(ASCEND_KEY_FIELD, __VA_ARGS__)}
#define ASCEND_SELECT_KEYS(...) static constexpr ascend_model::KeySelections kSelectedKeys = {__VA_ARGS__}
// NOLINTEND(bugprone-macro-parentheses)
