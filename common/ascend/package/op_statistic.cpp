#include "ascend/package/op_statistic.h"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>

#include "base/diagnostic.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

constexpr std::string_view kTotalColumn = "Total Time(us)";

InputError bad_statistic(const std::string& where, const std::string& what) {
  return InputError(
      {.rule = "PRF002",
       .where = where,
       .what = what,
       .fix = "give the files of one run as the profiler wrote them: UTF-8, with commas between cells"});
}

std::vector<std::string> csv_cells(const std::string& line) {
  std::vector<std::string> cells;
  for (const std::string& cell : boost::tokenizer(line, boost::escaped_list_separator<char>("", ",", "\"")))
    cells.push_back(trim(cell));
  return cells;
}

double total_us_in(const fs::path& file) {
  const std::vector<std::string> lines = split(read_text(file), '\n');
  std::vector<std::string> header;
  std::size_t column = 0;
  double total = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::vector<std::string> cells = csv_cells(lines[index]);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    const std::string where = sformat("{}:{}", display_path(file), index + 1);
    if (header.empty()) {
      header = cells;
      column = std::ranges::find(header, kTotalColumn) - header.begin();
      if (column == header.size())
        throw bad_statistic(
            where, sformat("split at its commas, this header has no column {}", quote(kTotalColumn)));
      continue;
    }
    if (cells.size() != header.size()) {
      throw bad_statistic(
          where, sformat("this row has {}, and the header {}", counted(cells.size(), "cell"), header.size()));
    }
    // A row of totals that a spreadsheet added would double the time.
    const std::size_t core_type = std::ranges::find(header, "Core Type") - header.begin();
    if (core_type < cells.size() && cells[core_type].empty())
      throw bad_statistic(where, "this row has no core type, so it is no operator's; is it a total?");
    const std::string& cell = cells[column];
    double us = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), us);
    if (error != std::errc{} || end != cell.data() + cell.size() || !std::isfinite(us) || us < 0)
      throw bad_statistic(where, sformat("{} is not a time", quote(cell)));
    total += us;
  }
  if (total == 0) throw bad_statistic(display_path(file), "no line below a header has a time");
  return total;
}

}  // namespace

std::optional<double> profiled_total_us(const fs::path& folder) {
  if (!fs::is_directory(folder)) return std::nullopt;
  std::vector<std::string> files = files_below(folder);
  std::erase_if(files, [](const fs::path& file) { return file.filename() != "op_statistic.csv"; });
  if (files.empty()) return std::nullopt;
  if (files.size() > 1)
    throw bad_statistic(display_path(folder), sformat("there are several runs here: {}", join(files)));
  return total_us_in(folder / files.front());
}

}  // namespace opsmith::ascend
