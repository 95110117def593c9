#pragma once
#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace optiling {

/// Learns its fields as they are constructed, so that it can pack them and declare them to the kernel.
class TilingDef {
 public:
  struct Field {
    /// As the kernel spells it.
    const char* type;
    const char* name;
    /// From the start of this object.
    ptrdiff_t offset;
    /// Of one element; 0 for a nested definition.
    size_t width;
    /// 0 for what is no array.
    size_t count;
  };
  static constexpr size_t kMostFields = 256;

  explicit TilingDef(const char* name) : struct_name(name) {}
  size_t GetDataSize() const;
  void SaveToBuffer(void* buffer, size_t capacity) const;

  const char* struct_name;
  Field declared_fields[kMostFields] = {};
  size_t declared_count = 0;

 protected:
  bool declare_field(const char* type, const char* name, const void* value, size_t width, size_t count);
};

bool register_tiling(const char* op_type, const TilingDef& definition);

/// Has a value only for the types that a field may have.
template <typename T>
extern const char* const kFieldType;
template <>
inline const char* const kFieldType<int8_t> = "int8_t";
template <>
inline const char* const kFieldType<uint8_t> = "uint8_t";
template <>
inline const char* const kFieldType<int16_t> = "int16_t";
template <>
inline const char* const kFieldType<uint16_t> = "uint16_t";
template <>
inline const char* const kFieldType<int32_t> = "int32_t";
template <>
inline const char* const kFieldType<uint32_t> = "uint32_t";
template <>
inline const char* const kFieldType<int64_t> = "int64_t";
template <>
inline const char* const kFieldType<uint64_t> = "uint64_t";
template <>
inline const char* const kFieldType<float> = "float";

}  // namespace optiling
#pragma GCC visibility pop

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TILING_DATA_DEF(Name)     \
  struct Name : ::optiling::TilingDef { \
    Name() : TilingDef(#Name) {}

#define TILING_DATA_FIELD_DEF(Type, name) \
  void set_##name(Type value) {           \
    name##_ = value;                      \
  }                                       \
  Type get_##name() const {               \
    return name##_;                       \
  }                                       \
  Type name##_ = 0;                       \
  bool name##_declared_ = declare_field(::optiling::kFieldType<Type>, #name, &name##_, sizeof(Type), 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)     \
  void set_##name(const Type* values) {                  \
    __builtin_memmove(name##_, values, sizeof(name##_)); \
  }                                                      \
  Type* get_##name() {                                   \
    return name##_;                                      \
  }                                                      \
  Type name##_[count] = {};                              \
  bool name##_declared_ = declare_field(::optiling::kFieldType<Type>, #name, name##_, sizeof(Type), count);

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) \
  Struct name;                                     \
  bool name##_declared_ = declare_field(name.struct_name, #name, &name, 0, 0);

#define END_TILING_DATA_DEF }

#define REGISTER_TILING_DATA_CLASS(OpType, Name) \
  static const bool OpType##_tiling_registered = ::optiling::register_tiling(#OpType, Name());
// NOLINTEND(bugprone-macro-parentheses)
