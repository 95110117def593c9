#include "templates/render.h"

#include <inja/inja.hpp>

#include "base/installation.h"

namespace opsmith {

std::string render(const std::string& name, const nlohmann::json& data) {
  inja::Environment environment;
  // Inja's own mark for a line of code is Markdown's for a heading.
  environment.set_line_statement("%%");
  return environment.render(read_file(installation::share("scaffold") / (name + ".inja")), data);
}

}  // namespace opsmith
