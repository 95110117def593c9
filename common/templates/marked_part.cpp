#include "templates/marked_part.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {

std::string with_marked_part(const fs::path& path, const std::string& rendered) {
  const std::size_t start = rendered.find("<!-- opsmith:");
  const std::string open = rendered.substr(start, rendered.find('\n', start) - start);
  const std::string close = "<!-- /" + open.substr(std::string_view("<!-- ").size());
  const std::string fresh = rendered.substr(start, rendered.rfind(close) + close.size() - start);

  std::string text = read_file(path);
  const std::string line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  const std::string part = join(split(fresh, '\n'), line_end);
  const std::size_t begin = text.find(open);
  const std::size_t end = text.find(close);
  if (begin == std::string::npos && end == std::string::npos) return text + line_end + part + line_end;
  if (begin < end && end != std::string::npos && text.rfind(open) == begin && text.rfind(close) == end)
    return text.replace(begin, end + close.size() - begin, part);

  const auto line = std::ranges::count(text.substr(0, std::min(begin, end)), '\n') + 1;
  throw InputError({.rule = "DOC001",
                    .where = sformat("{}:{}", display_path(path), line),
                    .what = "the marks are not one pair, so your prose cannot be told from the computed part",
                    .fix = sformat("put {} before that part and {} after it, once each", open, close)});
}

}  // namespace opsmith
