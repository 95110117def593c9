#include "aie/emit/scaffold.h"

#include <algorithm>
#include <inja/inja.hpp>

#include "base/installation.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

constexpr std::size_t kColumnLimit = 110;

}  // namespace

std::string render(const std::string& name, const nlohmann::json& data) {
  inja::Environment environment;
  // Inja's own mark for a line of code is Markdown's for a heading.
  environment.set_line_statement("%%");
  return environment.render(read_file(installation::share("scaffold") / (name + ".inja")), data);
}

FileSet render_files(const nlohmann::json& data, const std::string& kernel_folder,
                     const std::string& tiler_folder) {
  const std::string name = data.at("name");
  return {{name + ".cpp", render(sformat("aie/{}/kernel.cpp", kernel_folder), data)},
          {name + "_tiling.py", render(sformat("aie/{}/tiler.py", tiler_folder), data)},
          {name + ".yaml", render("aie/operator.yaml", data)}};
}

std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                             bool holds_output) {
  std::vector<std::string> parameters;
  for (int port = 1; port <= inputs; ++port) {
    parameters.push_back(sformat("adf::input_buffer_conf<In{0}, adf::bpc_sync_0d>& __restrict in{0}",
                                 inputs == 1 ? "" : std::to_string(port)));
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
  const std::string line = sformat("{}({}){}", function, join(arguments), tail);
  if (indent.size() + line.size() <= kColumnLimit) return line;
  return sformat("{0}(\n{1}{1}{2},\n{1}){3}", function, indent, join(arguments, ",\n" + indent + indent),
                 tail);
}

}  // namespace opsmith::aie
