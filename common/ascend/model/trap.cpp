#include "ascend/model/trap.h"

#include <algorithm>
#include <array>

#include "base/diagnostic.h"

namespace ascend_model {

void enter(const char* call, Site site) {
  current_step() = {call, site};
}

std::string place_of(const Step& step) {
  return step.call != nullptr ? sformat("{}:{}", step.site.file, step.site.line) : "";
}

std::string describe(const Step& step) {
  return sformat("the {} at {}", step.call, place_of(step));
}

void trap(Fault fault, const std::string& what, const std::string& fix) {
  // In the order of Fault.
  constexpr std::array kRules{"ASC001", "ASC002", "ASC003", "ASC004", "ASC005", "ASC006", "ASC007", "ASC008",
                              "ASC009", "ASC010", "ASC011", "ASC012", "ASC013", "ASC015", "ASC016", "ASC036"};
  const Step& step = current_step();
  throw opsmith::CheckError(
      opsmith::Diagnostic{.rule = kRules.at(static_cast<std::size_t>(fault)),
                          .where = place_of(step),
                          .what = step.call != nullptr ? sformat("{}: {}", step.call, what) : what,
                          .fix = fix});
}

void fail_assertion(const char* condition, Site site) {
  enter("ASSERT", site);
  trap(Fault::Assertion, sformat("{} does not hold", condition),
       "correct the kernel or its tiling; a device would run on unchecked");
}

void stop_at_trap() {
  trap(Fault::Assertion, "the kernel stops itself",
       "correct the inputs or the tiling that lead to this call");
}

void reject_unmodelled(const char* what, const char* fix) {
  trap(Fault::Unsupported, sformat("{} is not modelled", what), fix);
}

void reject_bfloat16_cast() {
  trap(Fault::Bfloat16Cast,
       "after this call the kernel casts a scalar bfloat16_t, which the device's compiler rejects",
       "use ToFloat, or Cast the whole tensor");
}

std::string_view name_of(Type type) {
  constexpr std::array kNames{"half",     "float",    "bfloat16_t", "int8_t",   "uint8_t",
                              "int16_t",  "uint16_t", "int32_t",    "uint32_t", "int64_t",
                              "uint64_t", "double",   "this type"};
  return kNames.at(static_cast<std::size_t>(type));
}

void require_type(Type type, std::initializer_list<Type> allowed) {
  if (std::ranges::find(allowed, type) != allowed.end()) return;
  std::vector<std::string_view> names;
  for (const Type each : allowed) names.push_back(name_of(each));
  trap(Fault::Unsupported, sformat("it does not take {}", name_of(type)),
       sformat("Cast to a type that it takes: {}", opsmith::join(names)));
}

void require_float(Type type) {
  require_type(type, {Type::Half, Type::Float});
}

void require_word(Type type) {
  require_type(type,
               {Type::Half, Type::Float, Type::Bf16, Type::Int16, Type::UInt16, Type::Int32, Type::UInt32});
}

void require_field(std::string_view name, int64_t value, int64_t most) {
  if (value >= 0 && value <= most) return;
  trap(Fault::Truncation, sformat("{} is {}, but the device takes 0 to {}", name, value, most),
       "keep it in range, with several calls if need be");
}

void require_count(int64_t count) {
  require_field("the count", count, INT32_MAX);
}

}  // namespace ascend_model
