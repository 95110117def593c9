#include <cctype>

#include "ascend/review/file_review.h"

namespace opsmith::ascend {
namespace {

class HostReview : FileReview {
 public:
  using FileReview::FileReview;

  Diagnostics run() {
    for (int at = 0; at < end_; ++at) {
      if (is_among(text(at), "SetBlockDim SetSimdNumBlocks") && text(at + 3) == ")" &&
          constant({at + 2, at + 3}) > 1) {
        report(at, "ASC028", Severity::Warning,
               "the number of blocks is fixed, but chips differ in their cores",
               "derive it from GetCoreNumAiv()");
      }
      if (is_among(text(at), "196608 196352 188416 188160") || matches(at, {"192", "*", "1024"})) {
        report(at, "ASC028", Severity::Warning, "the UB's size is fixed here",
               "ask GetCoreMemSize(CoreMemType::UB, bytes)");
      }
      if (text(at) == "EXEC_KERNEL_CMD") check_launch(at);
      note_constant(at);
    }
    check_includes("kernel_operator.h", "which is for kernels only",
                   "share a header that holds only the tiling struct");
    return found_;
  }

 private:
  void check_launch(int at) {
    for (const Range argument : arguments(at)) {
      const bool is_literal = std::isdigit(static_cast<unsigned char>(spelling(argument)[0])) != 0;
      if (!is_literal && !has("( + - * / true false", argument.begin, argument.end)) continue;
      report(argument.begin, "ASC027", Severity::Error,
             sformat("EXEC_KERNEL_CMD binds references, and `{}` is no variable", spelling(argument)),
             "give the value a name first");
    }
  }
};

}  // namespace

Diagnostics review_host_file(const std::string& file, std::string_view source) {
  return HostReview(file, source).run();
}

}  // namespace opsmith::ascend
