#include "ascend/review/compiler_review.h"

#include <cctype>

#include "ascend/review/file_review.h"

namespace opsmith::ascend {
namespace {

ScalarKind kind_named(std::string_view type) {
  if (is_among(type, "uint8_t uint16_t uint32_t uint64_t size_t unsigned")) return ScalarKind::Unsigned;
  if (is_among(type, "int8_t int16_t int32_t int64_t int")) return ScalarKind::Signed;
  if (is_among(type, "float half")) return ScalarKind::Float;
  return type == "bfloat16_t" ? ScalarKind::Bfloat16 : ScalarKind::Unknown;
}

bool is_identifier(std::string_view token) {
  return !token.empty() && (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_');
}

bool is_numeral(std::string_view token) {
  return !token.empty() &&
         std::isdigit(static_cast<unsigned char>(token[token[0] == '.' && token.size() > 1])) != 0;
}

bool is_real_numeral(std::string_view token) {
  return is_numeral(token) && token.find_first_of("xX") == std::string_view::npos &&
         token.find_first_of(".eE") != std::string_view::npos;
}

/// Follows scalar types by name only, so it reports nothing where a type is a template's or is in doubt.
class CompilerReview : FileReview {
 public:
  using FileReview::FileReview;

  void note(bool is_kernel, SharedNames& names) const {
    for (int at = 0; at < end_; ++at) {
      const auto declared = declaration(at);
      if (!declared || (!is_kernel && !text(at).starts_with("TILING_DATA_FIELD_DEF"))) continue;
      const auto [known, is_new] = names.kinds.emplace(declared->first, declared->second);
      if (known->second != declared->second) known->second = ScalarKind::Unknown;
    }
    if (!is_kernel) return;
    for (const Function& function : functions()) {
      if (!function.is_for_core) continue;
      names.defined_for_core.emplace(text(function.name));
      for (int at = function.body.begin; at < function.body.end; ++at) {
        if (is_identifier(text(at)) && !arguments(at).empty()) names.called_on_core.emplace(text(at));
      }
    }
  }

  Diagnostics run(const SharedNames& names) {
    names_ = &names;
    for (const Function& function : functions()) {
      const std::string_view name = text(function.name);
      if (function.is_for_core) {
        check_body(function);
      } else if (names.called_on_core.contains(name) && !names.defined_for_core.contains(name) &&
                 !has("constexpr", statement_start(function.name), function.name)) {
        report(function.name, "ASC032", Severity::Error,
               sformat("the kernel calls `{}`, which is compiled for the host alone", name),
               "declare it __aicore__ inline");
      }
    }
    return found_;
  }

 private:
  struct Function {
    int name;
    Range body;
    bool is_for_core;
  };

  [[nodiscard]] std::vector<Function> functions() const {
    std::vector<Function> list;
    for (int at = 0; at < end_; ++at) {
      if (!is_identifier(text(at)) || text(at + 1) != "(" ||
          is_among(text(at), "__attribute__ alignas if constexpr for while switch"))
        continue;
      int open = closing(at + 1) + 1;
      while (is_among(text(open), "const noexcept")) ++open;
      // A constructor's initialisers may have braces too, but after a name.
      if (text(open) == ":") {
        while (open < end_ && text(open) != ";" && (text(open) != "{" || is_identifier(text(open - 1))))
          open = closing(open) + 1;
      }
      const bool is_macro = lines_[tokens_[at].line - 1].find("#define") != std::string::npos;
      if (text(open) != "{" || is_macro) continue;
      bool is_for_core = false;
      // A macro in capitals may stand for the qualifier.
      for (int before = statement_start(at); before < at; ++before) {
        const std::string_view word = text(before);
        is_for_core |= is_among(word, "__aicore__ __global__ aicore") || word.ends_with("INLINE") ||
                       word.ends_with("AICORE");
      }
      list.push_back({at, {open, closing(open)}, is_for_core});
      at = list.back().body.end;
    }
    return list;
  }

  /// The name that is declared with its type at `at`. A tensor or an array has the kind of its elements.
  [[nodiscard]] std::optional<std::pair<std::string_view, ScalarKind>> declaration(int at) const {
    if (text(at) == "TILING_DATA_FIELD_DEF") return {{text(at + 4), kind_named(text(at + 2))}};
    if (is_among(text(at), "LocalTensor GlobalTensor") && text(at + 3) == ">")
      return {{text(text(at + 4) == "&" ? at + 5 : at + 4), kind_named(text(at + 2))}};
    const int name = text(at + 1) == "&" ? at + 2 : at + 1;
    if (!is_identifier(text(at)) || !is_identifier(text(name)) ||
        !is_among(text(name + 1), "= ; , ) ( [ { :") || is_among(text(at), "return else case template"))
      return std::nullopt;
    // The compiler folds constants, and then has nothing to convert.
    const bool is_folded = text(name + 1) == "=" &&
                           (text(at - 1) == "constexpr" ||
                            (text(at - 1) == "const" && is_numeral(text(name + 2)) && text(name + 3) == ";"));
    const bool is_template_parameter = is_among(text(name + 1), ", =") &&
                                       text(statement_start(at)) == "template" &&
                                       !has("(", statement_start(at), at);
    if (is_folded || is_template_parameter) return {{text(name), ScalarKind::Constant}};
    return {{text(name), text(at - 1) == "unsigned" ? ScalarKind::Unsigned : kind_named(text(at))}};
  }

  [[nodiscard]] ScalarKind kind_of_name(int at) const {
    if (!is_among(text(at - 1), ". ->") && locals_.contains(text(at))) return locals_.at(text(at));
    const auto shared = names_->kinds.find(text(at));
    return shared != names_->kinds.end() ? shared->second : ScalarKind::Unknown;
  }

  struct Operand {
    ScalarKind kind = ScalarKind::Unknown;
    int end = 0;
    /// A constant may be so too.
    bool is_real = false;
  };
  struct Conversion {
    ScalarKind to;
    Operand from;
  };

  /// A cast to a scalar type that starts at `at`, in any of its three spellings.
  [[nodiscard]] std::optional<Conversion> cast_at(int at) const {
    const int type = text(at) == "static_cast" ? at + 2 : text(at) == "(" ? at + 1 : at;
    const ScalarKind to = kind_named(text(type));
    if (to == ScalarKind::Unknown) return std::nullopt;
    if (text(at) == "(") {
      const bool is_cast = text(at + 2) == ")" && (!is_identifier(text(at - 1)) || text(at - 1) == "return");
      return is_cast ? std::optional(Conversion{to, operand(at + 3)}) : std::nullopt;
    }
    const int open = type == at ? at + 1 : type + 2;
    return text(open) == "(" ? std::optional(Conversion{to, operand(open)}) : std::nullopt;
  }

  [[nodiscard]] Operand operand(int at) const {
    if (text(at) == "-") ++at;
    if (const auto cast = cast_at(at))
      return {cast->from.kind == ScalarKind::Constant ? ScalarKind::Constant : cast->to, cast->from.end};
    if (text(at) == "(") {
      const Operand inner = arithmetic(at + 1);
      return {inner.end == closing(at) ? inner.kind : ScalarKind::Unknown, closing(at) + 1};
    }
    if (is_numeral(text(at))) return {ScalarKind::Constant, at + 1};
    Operand last{.end = at};
    while (is_identifier(text(last.end))) {
      if (text(last.end) != "GetValue") last.kind = kind_of_name(last.end);
      for (++last.end; is_among(text(last.end), "( [");) last.end = closing(last.end) + 1;
      if (!is_among(text(last.end), ". -> ::")) break;
      ++last.end;
    }
    return last;
  }

  /// Operands joined by + - * / and %.
  [[nodiscard]] std::vector<Operand> terms(int at) const {
    std::vector<Operand> list;
    do {
      list.push_back(operand(at));
      list.back().is_real = list.back().kind == ScalarKind::Float || is_real_numeral(text(at));
      at = list.back().end + 1;
    } while (is_among(text(at - 1), "+ - * / %"));
    return list;
  }

  [[nodiscard]] Operand arithmetic(int at) const {
    const std::vector<Operand> list = terms(at);
    const auto count = [&](ScalarKind kind) { return std::ranges::count(list, kind, &Operand::kind); };
    Operand whole{.end = list.back().end};
    for (const ScalarKind kind : {ScalarKind::Bfloat16, ScalarKind::Unsigned, ScalarKind::Signed}) {
      if (count(kind) + count(ScalarKind::Constant) == std::ssize(list)) whole.kind = kind;
    }
    if (std::ranges::any_of(list, &Operand::is_real)) whole.kind = ScalarKind::Float;
    if (count(ScalarKind::Constant) == std::ssize(list)) whole.kind = ScalarKind::Constant;
    return whole;
  }

  void check_body(const Function& function) {
    locals_.clear();
    addresses_.clear();
    for (int at = function.name + 1; at < function.body.end; ++at) {
      if (const auto declared = declaration(at)) locals_[declared->first] = declared->second;
      check_pointer(at);
      if (at < function.body.begin) continue;
      check_double(at);
      if (const auto cast = cast_at(at)) check_conversion(at, cast->from.kind, cast->to);
      if (is_among(text(at), "= += -= *= /=") && is_identifier(text(at - 1))) {
        const Operand value = arithmetic(at + 1);
        if (text(value.end) == ";") check_conversion(at, value.kind, kind_of_name(at - 1));
      }
      if (is_among(text(at), "= += -= *= /= ( , return")) check_mixture(at + 1);
    }
  }

  /// Of the first two terms, since precedence may keep later ones apart.
  void check_mixture(int at) {
    const std::vector<Operand> list = terms(at);
    if (list.size() < 2 || (is_among(text(list[0].end), "+ -") && is_among(text(list[1].end), "* / %")))
      return;
    if (list[0].is_real) check_conversion(at, list[1].kind, ScalarKind::Float);
    if (list[1].is_real) check_conversion(at, list[0].kind, ScalarKind::Float);
  }

  void check_conversion(int at, ScalarKind from, ScalarKind to) {
    using enum ScalarKind;
    if (from == to || from == Unknown || from == Constant || to == Unknown || to == Constant) return;
    if (from == Bfloat16 || to == Bfloat16) {
      report(at, "ASC036", Severity::Error, "the scalar unit cannot cast to or from bfloat16_t",
             "use ToFloat or ToBfloat16, or Cast the whole tensor");
    } else if ((from == Unsigned && to == Float) || (from == Float && to == Unsigned)) {
      report(at, "ASC035", Severity::Error,
             "the scalar unit cannot convert between unsigned and floating types",
             "cast to int32_t or int64_t in between");
    }
  }

  void check_double(int at) {
    // Copies and sizeof take the type; only a scalar of it is refused.
    const bool is_scalar = text(at) == "double" && text(at + 1) != "*" && text(at - 2) != "sizeof" &&
                           (!is_among(text(at + 1), "> ,") || text(at - 2) == "static_cast");
    if (!is_scalar || has("constexpr", statement_start(at), at)) return;
    report(at, "ASC034", Severity::Error, "a core has no arithmetic in double",
           "use float, or compute the value in the tiling function");
  }

  void check_pointer(int at) {
    if (text(at) == "GM_ADDR" || (text(at) == "__gm__" && text(at + 2) == "*"))
      addresses_.insert(text(text(at) == "GM_ADDR" ? at + 1 : at + 3));
    const bool is_named = is_among(text(at), "reinterpret_cast static_cast");
    if (!is_named && text(at) != "(") return;
    const int close = is_named ? find("(", at, end_) - 1 : closing(at);
    if (text(close - 1) != "*" || has("__gm__", at, close)) return;
    const int source = text(close + 1) == "(" ? close + 2 : close + 1;
    if (!addresses_.contains(text(source)) || is_among(text(source + 1), ". -> [")) return;
    report(at, "ASC033", Severity::Error,
           sformat("`{}` points into global memory, and this cast drops its address space", text(source)),
           "put __gm__ before the type that is pointed to");
  }

  const SharedNames* names_ = nullptr;
  std::map<std::string_view, ScalarKind> locals_;
  std::set<std::string_view> addresses_;
};

}  // namespace

void note_names(std::string_view source, bool is_kernel, SharedNames& names) {
  CompilerReview("", source).note(is_kernel, names);
}

Diagnostics review_for_compiler(const std::string& file, std::string_view source, const SharedNames& names) {
  return CompilerReview(file, source).run(names);
}

}  // namespace opsmith::ascend
