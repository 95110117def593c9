#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

constexpr int64_t kRecordBytes = 8;
constexpr int64_t kIndexBytes = 4;
constexpr int64_t kRunLength = 32;

/// A score and its index, lifted out of the UB.
struct Record {
  float score = 0;
  alignas(4) std::array<uint8_t, kRecordBytes> data{}, poison{};

  [[nodiscard]] Span span() { return {data.data(), poison.data(), kRecordBytes}; }
};

/// Descending, with NaN first.
bool ranks_before(const Record& a, const Record& b) {
  return a.score > b.score || (std::isnan(a.score) && !std::isnan(b.score));
}

/// One unknown score leaves every place in the order unknown.
void put_records(const Span& target, std::span<Record> records, int64_t width) {
  bool is_unknown = false;
  for (int64_t index = 0; index < std::ssize(records); ++index) {
    is_unknown |= is_poisoned(records[index].span(), 0, width);
    target.element(index, kRecordBytes).copy_from(records[index].span());
  }
  if (is_unknown) target.part(0, std::ssize(records) * kRecordBytes).mark(true);
}

std::vector<Record> merged(std::vector<std::span<const Record>> lists, bool stops_early) {
  std::erase_if(lists, [](std::span<const Record> list) { return list.empty(); });
  std::vector<Record> records;
  while (!lists.empty()) {
    const auto best = std::ranges::min_element(lists, ranks_before,
                                               [](std::span<const Record> list) { return list.front(); });
    records.push_back(best->front());
    *best = best->subspan(1);
    if (!best->empty()) continue;
    if (stops_early) break;
    lists.erase(best);
  }
  return records;
}

/// The rounds of four-way merges that join `runs` runs.
int64_t merge_rounds(int64_t runs) {
  return divide_up(std::bit_width(static_cast<uint64_t>(runs - 1)), 2);
}

}  // namespace

void sort(const Local& dst, const Local& scores, const Local& indices, const Local* tmp, int64_t repeats) {
  require_float(dst.type);
  require_field("repeatTime", repeats, kMostRepeats);
  if (repeats == 0) return;
  issue_vector(tmp != nullptr ? repeats * (1 + merge_rounds(repeats)) : repeats);
  const int64_t count = repeats * kRunLength;
  const bool is_sort32 = std::string_view(current_step().call) == "Sort32";
  const auto alignment = [&](int64_t width) { return is_sort32 ? kRunLength * width : kBlockBytes; };
  const Span keys = read({scores, "src", alignment(scores.width)}, 0, count * scores.width);
  const Span labels = read({indices, "the indices", alignment(kIndexBytes)}, 0, count * kIndexBytes);
  const Span target = write({dst, "dst", alignment(kRecordBytes)}, 0, count * kRecordBytes);
  require_apart(target, keys, "src");
  require_apart(target, labels, "the indices");

  std::vector<Record> records(count);
  for (int64_t index = 0; index < count; ++index) {
    Record& record = records[index];
    record.score = float_at(keys, index, scores.type);
    record.span().part(0, scores.width).copy_from(keys.element(index, scores.width));
    record.span().element(1, kIndexBytes).copy_from(labels.element(index, kIndexBytes));
  }
  if (tmp != nullptr) {
    if (tmp->bytes < target.bytes) {
      trap(Fault::Unsupported,
           sformat("tmp has {} B, but {} records need {} B", tmp->bytes, count, target.bytes),
           "size it with GetSortTmpSize");
    }
    const Span used = write({*tmp, "tmp"}, 0, target.bytes);
    require_apart(target, used, "tmp");
    used.mark(true);
  }
  const int64_t length = tmp != nullptr ? count : kRunLength;
  for (int64_t first = 0; first < count; first += length) {
    const std::span run = std::span(records).subspan(first, length);
    std::ranges::stable_sort(run, ranks_before);
    put_records(target.part(first * kRecordBytes, length * kRecordBytes), run, dst.width);
  }
}

void merge(const Local& dst, const Local* sources, const AscendC::MrgSort4Info& info) {
  require_float(dst.type);
  require_field("repeatTimes", info.repeatTimes, kMostRepeats);
  if (info.validBit != 3 && info.validBit != 7 && info.validBit != 15) {
    trap(Fault::Unsupported, sformat("validBit is {}", info.validBit),
         "use 3, 7 or 15, for two, three or four lists");
  }
  const std::span lengths(info.elementLengths, std::popcount(static_cast<uint64_t>(info.validBit)));
  int64_t total = 0;
  for (const int64_t length : lengths) {
    require_field("a list's length", length, 4095);
    total += length;
  }
  if (info.repeatTimes > 1 &&
      (info.ifExhaustedSuspension || std::ranges::count(lengths, lengths.front()) != 4)) {
    trap(Fault::Unsupported, "it repeats only on four lists of one length, without suspension",
         "set repeatTimes to 1");
  }
  issue_vector(info.repeatTimes * divide_up(total, kRunLength));
  for (int64_t repeat = 0; repeat < info.repeatTimes; ++repeat) {
    const int64_t start = repeat * total * kRecordBytes;
    const Span target = write({dst, "dst"}, start, total * kRecordBytes);
    std::array<std::vector<Record>, 4> lists;
    for (std::size_t list = 0; list < lengths.size(); ++list) {
      const Span source = read({sources[list], "a list", kRecordBytes}, start, lengths[list] * kRecordBytes);
      require_apart(target, source, "a list");
      for (int64_t index = 0; index < lengths[list]; ++index) {
        Record& record = lists[list].emplace_back();
        record.span().copy_from(source.element(index, kRecordBytes));
        record.score = float_at(record.span(), 0, dst.type);
      }
    }
    std::vector<Record> records = merged({lists.begin(), lists.end()}, info.ifExhaustedSuspension);
    target.mark(true);
    put_records(target, records, dst.width);
  }
}

void check_concat(const Local& src, int64_t repeats) {
  require_float(src.type);
  require_field("repeatTime", repeats, kMostRepeats);
}

void extract(const Local& values, const Local& indices, const Local& records, int64_t repeats) {
  require_float(values.type);
  require_field("repeatTime", repeats, kMostRepeats);
  if (repeats == 0) return;
  issue_vector(repeats);
  const int64_t count = repeats * kRunLength;
  const Span source = read({records, "src"}, 0, count * kRecordBytes);
  const Span scores = write({values, "the values"}, 0, count * values.width);
  const Span labels = write({indices, "the indices"}, 0, count * kIndexBytes);
  require_apart(scores, source, "src");
  require_apart(labels, source, "src");
  require_apart(scores, labels, "the indices");
  for (int64_t index = 0; index < count; ++index) {
    const Span record = source.element(index, kRecordBytes);
    scores.element(index, values.width).copy_from(record);
    labels.element(index, kIndexBytes).copy_from(record.element(1, kIndexBytes));
  }
}

}  // namespace ascend_model
