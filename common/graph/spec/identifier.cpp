#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

constexpr std::string_view kReservedWords =
    // C++
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend "
    "goto if inline int long main mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "private "
    "protected public register reinterpret_cast requires restrict return short signed sizeof static "
    "static_assert static_cast std struct switch template this thread_local throw true try typedef typeid "
    "typename union unsigned using virtual void volatile wchar_t while xor xor_eq "
    // Macros that a kernel sees
    "EOF HUGE_VAL INFINITY M_E M_PI NAN NULL errno "
    // Python
    "False None True as assert async await def del elif except finally from global import in is lambda "
    "nonlocal pass raise with yield "
    // ONNX text
    "bfloat16 complex128 complex64 float16 float4e2m1 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz "
    "float8e8m0 inf infinity int16 int2 int32 int4 int64 int8 map nan optional seq sparse_tensor string "
    "uint16 "
    "uint2 uint32 uint4 uint64 uint8";

bool is_ascii_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

}  // namespace

bool is_safe_identifier(std::string_view name) {
  static const std::vector<std::string> words = split(kReservedWords, ' ');
  static const std::unordered_set<std::string_view> reserved(words.begin(), words.end());
  const auto allowed = [](char letter) {
    return is_ascii_letter(letter) || (letter >= '0' && letter <= '9') || letter == '_';
  };
  return !name.empty() && is_ascii_letter(name.front()) && std::ranges::all_of(name, allowed) &&
         !reserved.contains(name);
}

}  // namespace opsmith::graph
