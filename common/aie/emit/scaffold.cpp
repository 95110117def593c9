#include "aie/emit/scaffold.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "templates/lines.h"
#include "templates/render.h"

namespace opsmith::aie {

std::string kernel_signature(const std::string& function, int inputs, const std::string& params,
                             bool holds_output, int held_inputs, int first_held) {
  Lines parameters;
  for (int port = 1; port <= inputs; ++port) {
    parameters.push_back(sformat("adf::input_buffer_conf<In{0}, adf::bpc_{1}_0d>& __restrict in{0}",
                                 inputs == 1 ? "" : std::to_string(port),
                                 port >= first_held && port < first_held + held_inputs ? "async" : "sync"));
  }
  parameters.push_back(sformat("adf::output_buffer_conf<Out, adf::bpc_{}_0d>& __restrict out",
                               holds_output ? "async" : "sync"));
  parameters.push_back(sformat("const uint32_t (&lp_params)[{}]", params));
  return listed(sformat("__attribute__((noinline)) void {}(", function), parameters, ")");
}

FileSet render_files(const nlohmann::json& data, const std::string& folder) {
  const std::string name = data.at("name");
  return {{name + ".cpp", render(sformat("aie/{}/kernel.cpp", folder), data)},
          {name + "_tiling.py", render(sformat("aie/{}/tiler.py", folder), data)},
          {name + ".yaml", render("aie/operator.yaml", data)}};
}

}  // namespace opsmith::aie
