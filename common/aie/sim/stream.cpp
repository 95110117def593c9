#include "aie/sim/stream.h"

#include <algorithm>
#include <cstring>

#include "aie/sim/conversion.h"

namespace opsmith::aie {

LegStream::LegStream(const Pattern& source, Storage from, const Pattern& target, Storage to)
    : source_{RunCursor(source), std::move(from), volume(source), volume(source)},
      target_{RunCursor(target), std::move(to), volume(target), volume(target)} {}

void LegStream::watch(ConflictWatch& watch, std::int64_t first_round) {
  watch_ = &watch;
  first_round_ = first_round;
}

Run LegStream::End::next(std::int64_t limit) {
  if (left_in_pass == 0) {
    left_in_pass = volume;
    ++pass;
    if (++slot == storage.slots.size()) slot = 0;
  }
  const Run run = cursor.next(std::min(limit, left_in_pass));
  left_in_pass -= run.length;
  return run;
}

void LegStream::move_to(std::int64_t position) {
  while (position_ < position) {
    const Run read = source_.next(position - position_);
    for (std::int64_t done = 0; done < read.length;) {
      const Run write = target_.next(read.length - done);
      const std::byte* from = read.padding ? nullptr : source_.address(read.offset + done);
      if (watch_ != nullptr) {
        copy_watched(from, write);
      } else {
        copy(from, target_.address(write.offset), write.length);
      }
      done += write.length;
    }
    position_ += read.length;
  }
}

void LegStream::copy(const std::byte* from, std::byte* to, std::int64_t count) const {
  if (from == nullptr) {
    std::memset(to, 0, count * target_.stride());
  } else if (source_.storage.holds_float32) {
    narrow_to_bf16(reinterpret_cast<const float*>(from), reinterpret_cast<std::uint16_t*>(to), count);
  } else if (target_.storage.holds_float32) {
    widen_from_bf16(reinterpret_cast<const std::uint16_t*>(from), reinterpret_cast<float*>(to), count);
  } else {
    std::memcpy(to, from, count * target_.stride());
  }
}

void LegStream::copy_watched(const std::byte* from, const Run& run) {
  const std::int64_t round = first_round_ + target_.pass;
  const std::int64_t width = target_.stride();
  std::byte* to = target_.address(run.offset);
  std::int64_t* written_in =
      &watch_->written_in[target_.slot * (watch_->written_in.size() / target_.storage.slots.size()) +
                          run.offset];
  const std::vector<std::byte> before(to, to + run.length * width);
  copy(from, to, run.length);
  if (!watch_->conflict && std::memcmp(before.data(), to, before.size()) != 0) {
    for (std::int64_t i = 0; i < run.length && !watch_->conflict; ++i) {
      const bool changed = std::memcmp(&before[i * width], to + i * width, width) != 0;
      if (changed && written_in[i] == round) watch_->conflict = run.offset + i;
    }
  }
  std::fill_n(written_in, run.length, round);
}

}  // namespace opsmith::aie
