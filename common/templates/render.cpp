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

std::vector<std::string> filled(std::string line, std::size_t width, std::size_t indent) {
  std::vector<std::string> lines;
  while (line.size() > width) {
    const std::size_t comma = line.rfind(", ", width - 1);
    if (comma == std::string::npos || comma < indent) break;
    lines.push_back(line.substr(0, comma + 1));
    line = std::string(indent, ' ') + line.substr(comma + 2);
  }
  lines.push_back(line);
  return lines;
}

}  // namespace opsmith
