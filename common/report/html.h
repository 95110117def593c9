#pragma once
#include <string>
#include <string_view>

#include "report/document.h"

namespace opsmith::report {

/// Text that is safe between tags and within quoted attributes, in HTML and in XML.
[[nodiscard]] std::string escape_markup(std::string_view text);

/// One page that loads nothing else and runs no script. Its title is the first heading.
[[nodiscard]] std::string to_html(const Document& document);

}  // namespace opsmith::report
