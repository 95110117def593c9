#include "report/document.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace opsmith::report {
namespace {

std::string text_of(const Heading& heading) {
  return heading.text + '\n';
}

std::string text_of(const Paragraph& paragraph) {
  return paragraph.text + '\n';
}

std::string text_of(const Verbatim& verbatim) {
  return verbatim.text.ends_with('\n') ? verbatim.text : verbatim.text + '\n';
}

std::string text_of(const Picture& /*picture*/) {
  return {};
}

std::string text_of(const List& list) {
  std::string text;
  for (const std::string& item : list.items) text += sformat("  - {}\n", item);
  return text;
}

std::string text_of(const Table& table) {
  std::vector<std::vector<std::string>> rows{table.header};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::size_t> widths(table.header.size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += sformat("  {:{}}", row[column], widths[column]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

/// Names come from models, so none may turn into a link, a tag or a new cell.
std::string escaped(const std::string& text) {
  std::string result;
  char previous = 0;
  for (const char letter : text) {
    const bool is_markup = std::string_view("\\`*<|").find(letter) != std::string_view::npos;
    if (is_markup || (letter == '(' && previous == ']')) result += '\\';
    result += letter == '\n' ? ' ' : letter;
    previous = letter;
  }
  return result;
}

std::string markdown_of(const Heading& heading) {
  return sformat("{} {}\n", std::string(heading.level, '#'), escaped(heading.text));
}

std::string markdown_of(const Paragraph& paragraph) {
  return escaped(paragraph.text) + '\n';
}

std::string markdown_of(const Verbatim& verbatim) {
  std::string text;
  for (const std::string& line : split(trim(verbatim.text), '\n')) text += sformat("    {}\n", line);
  return text;
}

std::string markdown_of(const Picture& /*picture*/) {
  return {};
}

std::string markdown_of(const List& list) {
  std::string text;
  for (const std::string& item : list.items) text += sformat("- {}\n", escaped(item));
  return text;
}

std::string markdown_of(const Table& table) {
  const auto line = [](const std::vector<std::string>& cells) {
    return sformat("| {} |\n", join(cells | std::views::transform(escaped), " | "));
  };
  std::string text = line(table.header) + line(std::vector<std::string>(table.header.size(), "---"));
  for (const auto& row : table.rows) text += line(row);
  return text;
}

}  // namespace

void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

std::string to_text(const Document& document) {
  std::string text;
  for (const Block& block : document) {
    if (!text.empty() && std::holds_alternative<Heading>(block)) text += '\n';
    text += std::visit([](const auto& shown) { return text_of(shown); }, block);
  }
  return text;
}

std::string to_markdown(const Document& document) {
  std::vector<std::string> blocks;
  for (const Block& block : document) {
    blocks.push_back(std::visit([](const auto& shown) { return markdown_of(shown); }, block));
  }
  std::erase(blocks, "");
  return join(blocks, "\n");
}

}  // namespace opsmith::report
