#include <cstring>
#include <set>
#include <span>

#include "ascend/model/definition.h"
#include "ascend/model/trap.h"
#include "register/tilingdata_base.h"

namespace ascend_model {
namespace {

using optiling::TilingDef;

/// Tiling data, and each struct in it, starts and ends at a multiple of this.
constexpr std::size_t kStructAlignment = 8;

std::string declarations;
std::set<std::string> declared;
std::map<std::string, std::string> struct_of_operator;

std::span<const TilingDef::Field> fields_of(const TilingDef& definition) {
  return {definition.declared_fields, definition.declared_count};
}

const char* address_of(const TilingDef& definition, const TilingDef::Field& field) {
  return reinterpret_cast<const char*>(&definition) + field.offset;
}

const TilingDef& nested(const TilingDef& definition, const TilingDef::Field& field) {
  return *reinterpret_cast<const TilingDef*>(address_of(definition, field));
}

std::string packed(const TilingDef& definition) {
  std::string bytes;
  const auto align = [&](std::size_t unit) { bytes.append((unit - bytes.size() % unit) % unit, '\0'); };
  for (const TilingDef::Field& field : fields_of(definition)) {
    align(field.width == 0 ? kStructAlignment : field.width);
    if (field.width == 0) bytes += packed(nested(definition, field));
    bytes.append(address_of(definition, field), field.width * std::max<std::size_t>(field.count, 1));
  }
  align(kStructAlignment);
  return bytes;
}

void declare_struct(const TilingDef& definition) {
  if (!declared.insert(definition.struct_name).second) return;
  std::string members;
  for (const TilingDef::Field& field : fields_of(definition)) {
    if (field.width == 0) declare_struct(nested(definition, field));
    members +=
        sformat("  {} {}{};\n", field.type, field.name, field.count > 0 ? sformat("[{}]", field.count) : "");
  }
  declarations +=
      sformat("struct alignas({}) {} {{\n{}}};\n", kStructAlignment, definition.struct_name, members);
}

}  // namespace

std::string tiling_declarations(const std::string& op_type) {
  const auto found = struct_of_operator.find(op_type);
  if (found == struct_of_operator.end()) return declarations;
  return sformat("{}using DefaultTilingData = {};\n", declarations, found->second);
}

}  // namespace ascend_model

namespace optiling {

using ascend_model::Fault;
using opsmith::sformat;

bool TilingDef::declare_field(const char* type, const char* name, const void* value, size_t width,
                              size_t count) {
  if (declared_count == kMostFields) {
    ascend_model::trap(Fault::Definition, sformat("{} has more than {} fields", struct_name, kMostFields),
                       "use arrays or nested structs");
  }
  declared_fields[declared_count++] = {
      type, name, static_cast<const char*>(value) - reinterpret_cast<const char*>(this), width, count};
  return true;
}

size_t TilingDef::GetDataSize() const {
  return ascend_model::packed(*this).size();
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  const std::string bytes = ascend_model::packed(*this);
  if (bytes.size() > capacity) {
    ascend_model::trap(Fault::HostSide,
                       sformat("{} has {} B, but the buffer has {} B", struct_name, bytes.size(), capacity),
                       "pass less tiling data");
  }
  bytes.copy(static_cast<char*>(buffer), bytes.size());
}

bool register_tiling(const char* op_type, const TilingDef& definition) {
  ascend_model::declare_struct(definition);
  ascend_model::struct_of_operator[op_type] = definition.struct_name;
  return true;
}

}  // namespace optiling
