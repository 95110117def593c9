#include "cli/phase_progress.h"

#include <unistd.h>

#include <indicators/progress_bar.hpp>
#include <iostream>

#include "base/text.h"

namespace opsmith::cli {
namespace {

std::string phase_label(report::Phase phase) {
  return sformat("[{}/{}] {:9}", static_cast<int>(phase) + 1, report::kPhaseCount, name_of(phase));
}

void print_phase_line(report::Phase phase, std::size_t done, std::size_t total) {
  std::cerr << sformat("{}{}/{}\n", phase_label(phase), done, total);
}

/// A bar draws over the line that the cursor is in, and ends that line once it is full.
void draw_phase_bar(report::Phase phase, std::size_t done, std::size_t total) {
  namespace option = indicators::option;
  indicators::ProgressBar bar{option::BarWidth{30}, option::PrefixText{phase_label(phase)},
                              option::PostfixText{sformat("{}/{}", done, total)}, option::MaxProgress{total},
                              option::Stream{std::cerr}};
  bar.set_progress(done);
}

}  // namespace

std::function<void(report::Phase, std::size_t, std::size_t)> phase_progress() {
  // Indicators asks standard output for the terminal's width.
  return isatty(STDERR_FILENO) != 0 && isatty(STDOUT_FILENO) != 0 ? draw_phase_bar : print_phase_line;
}

}  // namespace opsmith::cli
