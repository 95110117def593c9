#include <map>

#include "ascend/review/file_review.h"

namespace opsmith::ascend {
namespace {

constexpr int kMostRepeats = 255;

class KernelReview : FileReview {
 public:
  using FileReview::FileReview;

  Diagnostics run() {
    for (int at = 0; at < end_; ++at) note_declaration(at);
    for (int at = 0; at < end_; ++at) {
      note_declaration(at);
      check_library(at);
      check_entry(at);
      if (text(at + 1) != "(" && text(at + 1) != "<") continue;
      const std::vector<Range> given = arguments(at);
      if (given.empty()) continue;
      check_memory(at, given);
      check_numerics(at, given);
      check_reduction(at, given);
      check_counts(at, given);
    }
    check_pair("AllocTensor", "FreeTensor");
    check_pair("EnQue", "DeQue");
    check_includes("cmath algorithm vector string map memory iostream", "which a core does not have",
                   "use the vector calls, or a plain expression");
    return found_;
  }

 private:
  void note_declaration(int at) {
    note_constant(at);
    if (is_among(text(at), "LocalTensor GlobalTensor") && text(at + 1) == "<") {
      const int name = find("> ;", at, end_) + 1;
      for (int each = text(name) == "&" ? name + 1 : name;; each += 2) {
        tensors_[text(each)] = {text(at) == "GlobalTensor", text(at + 2)};
        if (text(each + 1) != "," || !is_among(text(each + 3), ", ;")) break;
      }
    }
    if (is_among(text(at), "class struct") && is_among(text(at + 2), "{ :"))
      check_members(find("{", at, end_));
  }

  void check_members(int open) {
    for (int at = open + 1, end = closing(open); at < end; ++at) {
      if (is_among(text(at), "( {")) at = closing(at);
      if (text(at) != "TPipe" || text(at + 2) != ";") continue;
      report(at, "ASC025", Severity::Warning,
             "a TPipe in the kernel's class keeps the compiler from folding the class's scalars",
             "make it in the entry, and pass a pointer");
    }
  }

  [[nodiscard]] bool is_global(int at) const {
    return tensors_.contains(text(at)) && tensors_.at(text(at)).is_global;
  }
  [[nodiscard]] std::string_view element_type(int at) const {
    return tensors_.contains(text(at)) ? tensors_.at(text(at)).element : "";
  }

  void check_library(int at) {
    const bool is_std = matches(at - 2, {"std", "::"});
    const bool is_heap = (text(at) == "new" && text(at + 1) != "(") ||
                         (is_among(text(at), "malloc calloc realloc") && text(at + 1) == "(");
    if (is_heap || (is_std && is_among(text(at),
                                       "vector string map function cout cerr min max clamp sort fill copy "
                                       "abs fabs sqrt exp log pow tanh erf floor ceil round isnan isinf"))) {
      report(at, "ASC026", Severity::Error,
             sformat("`{}` needs the heap or the standard library, which a core does not have", text(at)),
             "use the vector calls, UB buffers, or a plain expression");
    }
    if (is_among(text(at), "printf PRINTF DumpTensor") && text(at + 1) == "(") {
      report(at, "ASC022", Severity::Warning, sformat("{} is left in the kernel, and slows it", text(at)),
             "remove it");
    }
  }

  void check_entry(int at) {
    if (text(at) != "__global__") return;
    const int open = find("(", at, end_);
    const int flag = find("bool", open, closing(open));
    if (text(flag) == "bool")
      report(flag, "ASC027", Severity::Error, "a launch cannot pass a bool to a kernel", "make it int64_t");
  }

  void check_memory(int at, const std::vector<Range>& given) {
    if (text(at) == "DataCopy" && given.size() > 2 &&
        (is_global(given[0].begin) || is_global(given[1].begin))) {
      report(at, "ASC021", Severity::Warning,
             "DataCopy moves whole blocks of 32 B, so it drops or overruns a ragged tail", "use DataCopyPad");
    }
    if (is_among(text(at), "GetValue SetValue") && text(at - 1) == "." && is_global(at - 2)) {
      report(at, "ASC022", Severity::Warning,
             sformat("{} on global memory is slow, and passes through a cache that cores do not share",
                     text(at)),
             "copy through the UB with DataCopyPad");
    }
  }

  void check_numerics(int at, const std::vector<Range>& given) {
    const std::string_view type = element_type(given[0].begin);
    if (is_among(type, "half bfloat16_t") &&
        is_among(text(at), "Add Sub Mul Div Adds Muls Exp Ln Sqrt Tanh Erf Sigmoid ReduceSum")) {
      report(at, "ASC020", Severity::Warning, sformat("{} computes in {}", text(at), type),
             "Cast to float first, and back at the end");
    }
    if (is_among(text(at), "Reciprocal Rsqrt") && given.size() > 2) {
      report(at, "ASC024", Severity::Warning,
             sformat("{} is an approximation that misses float's tolerance", text(at)), "use Div, and Sqrt");
    }
    if (text(at) != "Cast" || given.size() < 4) return;
    const std::string_view source = element_type(given[1].begin);
    const std::string_view mode = text(given[2].end - 1);
    const bool widens = type == "float" && is_among(source, "half bfloat16_t");
    const bool narrows = source == "float" && is_among(type, "half bfloat16_t");
    const std::string_view wanted = widens ? "CAST_NONE" : "CAST_RINT";
    if ((widens || narrows) && mode.starts_with("CAST_") && mode != wanted) {
      report(at, "ASC031", Severity::Warning, sformat("this casts {} to {} with {}", source, type, mode),
             sformat("use {}", wanted));
    }
  }

  void check_reduction(int at, const std::vector<Range>& given) {
    if (!is_among(text(at), "ReduceSum ReduceMax ReduceMin") || given.size() < 4) return;
    if (spelling(given[0]) == spelling(given[2])) {
      report(at, "ASC023", Severity::Warning, "the reduction's dst is also its tmp",
             "give each a buffer of its own");
    }
    const std::string source = spelling(given[1]);
    if (source == spelling(given[0])) return;
    // The source's next use in this block tells: as a first argument it is written, and as a later one read.
    for (int next = given.back().end; next < end_ && text(next) != "}"; ++next) {
      if (text(next) != source) continue;
      if (text(next - 1) == ",") {
        report(next, "ASC023", Severity::Warning,
               sformat("`{}` is read after a reduction, which may have changed it", source), "reduce a copy");
      }
      return;
    }
  }

  void check_counts(int at, const std::vector<Range>& given) {
    static const std::map<std::pair<std::string_view, std::size_t>, std::size_t> repeat_places = [] {
      std::map<std::pair<std::string_view, std::size_t>, std::size_t> places{
          {{"Brcb", 4}, 2}, {{"Sort32", 4}, 3},    {{"Concat", 4}, 3},         {{"Extract", 4}, 3},
          {{"Sort", 5}, 4}, {{"Duplicate", 6}, 3}, {{"WholeReduceSum", 7}, 3}, {{"BlockReduceSum", 7}, 2}};
      for (const char* name :
           {"Add", "Sub", "Mul", "Div", "Max", "Min", "Adds", "Muls", "Maxs", "Mins", "Cast"})
        places[{name, 6}] = 4;
      for (const char* name : {"Exp", "Ln", "Sqrt", "Rsqrt", "Reciprocal", "Abs", "Relu"})
        places[{name, 5}] = 3;
      return places;
    }();
    const auto place = repeat_places.find({text(at), given.size()});
    if (place != repeat_places.end() && constant(given[place->second]) > kMostRepeats) {
      report(
          at, "ASC029", Severity::Error,
          sformat("{} repeats {} times, but the count has 8 bits", text(at), *constant(given[place->second])),
          "make several calls of at most 255 repeats");
    }
    const bool compares = is_among(text(at), "Compare CompareScalar Compares") && given.size() == 5;
    if (compares &&
        constant(given[4]).value_or(0) % (element_type(given[1].begin) == "half" ? 128 : 64) != 0) {
      report(
          at, "ASC029", Severity::Error,
          sformat("{} elements are no multiple of 256 B, and the rest is not compared", *constant(given[4])),
          "round the count up");
    }
  }

  /// Within a file, and only for queues that are not passed on, since others may hold the missing call.
  void check_pair(std::string_view first, std::string_view second) {
    std::map<std::string_view, std::map<std::string_view, int>> calls;
    for (int at = 0; at < end_; ++at) {
      const int dot = text(at - 1) == "template" ? at - 2 : at - 1;
      if ((text(at) == first || text(at) == second) && text(dot) == ".")
        calls[text(dot - 1)].emplace(text(at), at);
    }
    for (int at = 0; at < end_; ++at) {
      const bool is_passed =
          is_among(text(at - 1), "( , &") && is_among(text(at + 1), ") , ;") && text(at - 2) != "InitBuffer";
      if (is_passed) calls.erase(text(at));
    }
    for (const auto& [queue, kinds] : calls) {
      const auto [kind, at] = *kinds.begin();
      if (kinds.size() == 2 || is_among(queue, ") ]")) continue;
      report(at, "ASC030", Severity::Error,
             sformat("{0}.{1} has no {0}.{2} to go with it", queue, kind, kind == first ? second : first),
             "pair them on every path");
    }
  }

  struct Declared {
    bool is_global = false;
    std::string_view element;
  };

  /// By name, as last declared. Members are often declared after their use, so the file is read for them
  /// first.
  std::map<std::string_view, Declared> tensors_;
};

}  // namespace

Diagnostics review_kernel_file(const std::string& file, std::string_view source) {
  return KernelReview(file, source).run();
}

}  // namespace opsmith::ascend
