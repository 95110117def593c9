#include "aie/emit/wrapping.h"

#include <algorithm>

#include "base/text.h"
#include "templates/render.h"

namespace opsmith::aie {
namespace {

/// Of a function's statements.
constexpr std::size_t kBodyIndent = 2;

}  // namespace

std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                             bool holds_output, int held_inputs) {
  std::vector<std::string> parameters;
  for (int port = 1; port <= inputs; ++port) {
    parameters.push_back(sformat("adf::input_buffer_conf<In{0}, adf::bpc_{1}_0d>& __restrict in{0}",
                                 inputs == 1 ? "" : std::to_string(port),
                                 port <= held_inputs ? "async" : "sync"));
  }
  parameters.push_back(sformat("adf::output_buffer_conf<Out, adf::bpc_{}_0d>& __restrict out",
                               holds_output ? "async" : "sync"));
  parameters.push_back(sformat("const uint32_t (&lp_params)[{}]", params));

  const std::string head = sformat("__attribute__((noinline)) void {}(", function);
  const std::size_t widest = std::ranges::max(parameters, {}, &std::string::size).size();
  if (head.size() + widest + 1 > kColumnLimit)
    return sformat("{}\n    {})", head, join(parameters, ",\n    "));
  return sformat("{}{})", head, join(parameters, ",\n" + std::string(head.size(), ' ')));
}

std::string wrapped_call(const std::string& function, const std::vector<std::string>& arguments,
                         const std::string& tail) {
  const std::string indent = "    ";
  std::string line = sformat("{}({}){}", function, join(arguments), tail);
  if (indent.size() + line.size() <= kColumnLimit) return line;
  return sformat("{0}(\n{1}{1}{2},\n{1}){3}", function, indent, join(arguments, ",\n" + indent + indent),
                 tail);
}

bool fits_function_body(const std::string& line) {
  return kBodyIndent + line.size() <= kColumnLimit;
}

std::vector<std::string> wrapped_statements(const std::vector<std::string>& lines) {
  std::vector<std::string> wrapped;
  for (const std::string& line : lines) {
    const std::size_t head = line.find('(') + 1;
    std::vector<std::string> aligned = filled(line, kColumnLimit - kBodyIndent, head);
    if (!fits_function_body(line.substr(0, head))) {
      // The template arguments alone are too long.
      aligned = filled(line, kColumnLimit - kBodyIndent, line.find('<') + 1);
    } else if (head > 0 && !std::ranges::all_of(aligned, fits_function_body)) {
      // The head leaves its arguments no room beside it.
      const std::size_t indent = line.find_first_not_of(' ') + 4;
      aligned = filled(std::string(indent, ' ') + line.substr(head), kColumnLimit - kBodyIndent, indent);
      aligned.insert(aligned.begin(), line.substr(0, head));
    }
    wrapped.insert(wrapped.end(), aligned.begin(), aligned.end());
  }
  return wrapped;
}

std::vector<std::string> wrapped_comment(const std::vector<std::string>& lines) {
  constexpr std::size_t kMarkWidth = std::string_view("//   ").size();
  constexpr std::size_t kContinuation = 4;
  std::vector<std::string> wrapped;
  for (const std::string& line : lines)
    std::ranges::copy(filled(line, kColumnLimit - kMarkWidth, kContinuation), std::back_inserter(wrapped));
  return wrapped;
}

}  // namespace opsmith::aie
