#include "aie/build/symbols.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <regex>

#include "aie/build/compiler.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kLargestStaticBytes = 256;

struct Symbol {
  std::int64_t bytes = 0;
  char kind = 0;
  std::string name;
  std::string where;
};

struct MissingKind {
  std::string_view what;
  std::string_view fix;
  auto operator<=>(const MissingKind&) const = default;
};

constexpr MissingKind kMaths{"the maths library",
                             "use the aie:: functions or the operator library (docs/reference/kernels.md)"};
constexpr MissingKind kHeap{"the heap", "use a fixed-size array, or spare room in an L1 buffer"};
constexpr MissingKind kInputOutput{"I/O", "put prints under #ifdef __X86SIM__"};
constexpr MissingKind kRuntime{"the C and C++ run-time libraries",
                               "define the function in the kernel's file, or do without it"};

std::vector<Symbol> symbols_of(const fs::path& object) {
  static const std::regex row(R"([0-9a-f ]{16} (?:([0-9a-f]{16}) )?(\S) ([^\t]*)(?:\t(.*))?)");
  std::vector<Symbol> symbols;
  for (const std::string& line :
       run_binutil("nm", {"--print-size", "--demangle", "--line-numbers", object})) {
    std::smatch fields;
    // Only functions of ours have longer names, and std::regex recurses on each character.
    if (line.size() > 2000 || !std::regex_match(line, fields, row)) continue;
    std::string where = fields[4];
    while (where.starts_with("./")) where.erase(0, 2);
    const bool is_users = !where.starts_with('/') && !where.starts_with('<') && !where.ends_with(":0");
    symbols.push_back({fields[1].matched ? std::stoll(fields[1], nullptr, 16) : 0, fields.str(2).front(),
                       fields[3], is_users ? where : ""});
  }
  return symbols;
}

/// What compilers call on their own, for the device too, and the hooks of our builds.
bool is_available(const std::string& name) {
  static const std::regex available(
      R"(mem(cpy|move|set|cmp)|_GLOBAL_OFFSET_TABLE_|__dso_handle|__assert_fail|abort|_Unwind_Resume|)"
      R"(__gxx_personality_v0|__cxa_(guard_\w+|atexit)|__stack_chk_fail|__(a|ub)san_\w+|__\w+[sdthxb][fi][234]|)"
      R"(__(fix|float)\w+|std::ios_base_library_init\(\)|std::__glibcxx_assert_fail.*)");
  return std::regex_match(name, available);
}

MissingKind kind_of(const std::string& name) {
  static const std::regex heap(R"(operator (new|delete).*|(m|c|re|aligned_)alloc|posix_memalign|free)");
  static const std::regex input_output(
      R"(.*(printf|scanf|stream|ios_base|basic_ios|ctype).*|std::c(out|err|in|log)|std(out|err|in)|)"
      R"(f?(put|get)(s|c|char)|f?(open|close|read|write|flush))");
  if (std::regex_match(name, heap)) return kHeap;
  if (std::regex_match(name, input_output)) return kInputOutput;
  static void* const libm = dlopen("libm.so.6", RTLD_LAZY);
  Dl_info owner{};
  const bool in_libm = dladdr(dlsym(libm, name.c_str()), &owner) != 0 &&
                       std::string_view(owner.dli_fname).ends_with("libm.so.6");
  return in_libm ? kMaths : kRuntime;
}

bool is_large_static(const Symbol& symbol) {
  const bool is_data = std::string_view("bBdDrRVu").find(symbol.kind) != std::string_view::npos;
  const bool is_ours = symbol.name.starts_with("opsmith") || symbol.name.starts_with("std::");
  return is_data && !is_ours && symbol.bytes > kLargestStaticBytes;
}

}  // namespace

ObjectSymbols inspect_symbols(const fs::path& object, const std::string& file) {
  ObjectSymbols found;
  std::map<MissingKind, std::vector<Symbol>> missing;
  for (const Symbol& symbol : symbols_of(object)) {
    if (symbol.kind == 'U' && !is_available(symbol.name)) missing[kind_of(symbol.name)].push_back(symbol);
    if (!is_large_static(symbol)) continue;
    found.large_statics.push_back(
        {.rule = "AIE027",
         .severity = Severity::Warning,
         .where = symbol.where.empty() ? file : symbol.where,
         .what = sformat(
             "the static {} takes {} B; the vendor's checks allow {} B, as statics share a core's heap",
             symbol.name, symbol.bytes, kLargestStaticBytes),
         .fix = "pass the table in an input buffer, or keep the state in spare room of an L1 buffer"});
  }
  for (const auto& [kind, symbols] : missing) {
    std::vector<std::string> names;
    for (const Symbol& symbol : symbols) names.push_back(symbol.name.substr(0, symbol.name.find('(')));
    const auto placed =
        std::ranges::find_if(symbols, [](const Symbol& symbol) { return !symbol.where.empty(); });
    found.missing_functions.push_back(
        {.rule = "KER002",
         .where = placed == symbols.end() ? file : placed->where,
         .what = sformat("the kernel uses {}, which a core does not have: {}", kind.what, join(names)),
         .fix = std::string(kind.fix)});
  }
  return found;
}

}  // namespace opsmith::aie
