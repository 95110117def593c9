#include "aie/plan/locks.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"

namespace opsmith::aie {

Locks::Locks(const Plan& plan, const Phase& phase)
    : plan_(plan), phase_(phase), store_index_(plan.buffers.size() * kStampCores) {
  const std::vector<BufferId>& arguments = phase.kernel.arguments;
  for (int core = 0; core < kStampCores; ++core) {
    for (std::size_t port = 0; port < arguments.size(); ++port) {
      const int store = store_of(arguments[port], core);
      const bool is_output = port + 1 == arguments.size();
      (is_output ? stores_[store].writers : stores_[store].readers).push_back({port_stream(core, port), 1});
      streams_.push_back({.core = core,
                          .source = is_output ? kDdr : store,
                          .target = is_output ? store : kDdr,
                          .length = phase.kernel.calls});
    }
  }
  for (int transfer = 0; transfer < std::ssize(phase.transfers); ++transfer) {
    first_stream_.push_back(std::ssize(streams_));
    for (int leg = 0; leg < std::ssize(phase.transfers[transfer].legs); ++leg) add_leg(transfer, leg);
  }
  first_stream_.push_back(std::ssize(streams_));
  positions_.resize(streams_.size());
  limits_.resize(streams_.size());
}

void Locks::add_leg(int transfer, int leg) {
  const Leg& planned = phase_.transfers[transfer].legs[leg];
  const int core = index_of(planned.core);
  const bool reads_l2 = plan_.buffers[planned.source.buffer].level == Level::L2;
  const Pattern& in_l2 = reads_l2 ? planned.source : planned.target;
  const Stream stream{.transfer = transfer,
                      .leg = leg,
                      .core = core,
                      .source = store_of(planned.source.buffer, core),
                      .target = store_of(planned.target.buffer, core),
                      .source_volume = volume(planned.source),
                      .target_volume = volume(planned.target),
                      .length = plan_.buffers[in_l2.buffer].iterations * volume(in_l2)};
  const int index = std::ssize(streams_);
  if (stream.source != kDdr) stores_[stream.source].readers.push_back({index, stream.source_volume});
  if (stream.target != kDdr) stores_[stream.target].writers.push_back({index, stream.target_volume});
  streams_.push_back(stream);
}

int Locks::store_of(BufferId buffer, int core) {
  const Level level = plan_.buffers[buffer].level;
  if (level == Level::L3) return kDdr;
  std::optional<int>& index = store_index_[buffer * kStampCores + (level == Level::L1 ? core : 0)];
  if (!index) {
    index = std::ssize(stores_);
    stores_.push_back({.buffer = buffer, .slots = std::ssize(plan_.buffers[buffer].slots)});
  }
  return *index;
}

int Locks::port_stream(int core, int port) const {
  return core * std::ssize(phase_.kernel.arguments) + port;
}

const Locks::Party* Locks::slowest(const std::vector<Party>& parties) const {
  if (parties.size() <= 1) return parties.empty() ? nullptr : parties.data();
  return &*std::ranges::min_element(parties, {}, [&](const Party& party) { return passed(party); });
}

std::int64_t Locks::readable(const Stream& stream) const {
  const Party* writer = stream.source == kDdr ? nullptr : slowest(stores_[stream.source].writers);
  return writer == nullptr ? stream.length : std::min(stream.length, passed(*writer) * stream.source_volume);
}

std::int64_t Locks::writable(const Stream& stream) const {
  const Party* reader = stream.target == kDdr ? nullptr : slowest(stores_[stream.target].readers);
  if (reader == nullptr) return stream.length;
  return std::min(stream.length, (passed(*reader) + stores_[stream.target].slots) * stream.target_volume);
}

bool Locks::is_held_up(int stream) const {
  return std::min(readable(streams_[stream]), writable(streams_[stream])) <= positions_[stream];
}

int Locks::merge_turn(int transfer) const {
  const auto buffers_sent = [&](int stream) { return passed({stream, streams_[stream].source_volume}); };
  return std::ranges::min(std::views::iota(first_stream_[transfer], first_stream_[transfer + 1]), {},
                          buffers_sent);
}

bool Locks::advance_merge(int transfer) {
  bool moved = false;
  for (int turn = merge_turn(transfer); limits_[turn] > positions_[turn];) {
    const std::int64_t volume = streams_[turn].source_volume;
    const std::int64_t buffer_end = (positions_[turn] / volume + 1) * volume;
    positions_[turn] = std::min(limits_[turn], buffer_end);
    moved = true;
    if (positions_[turn] < buffer_end) break;
    turn = turn + 1 == first_stream_[transfer + 1] ? first_stream_[transfer] : turn + 1;
  }
  return moved;
}

bool Locks::advance_together(int transfer) {
  const int first = first_stream_[transfer];
  const int last = first_stream_[transfer + 1];
  const std::int64_t end = *std::min_element(limits_.begin() + first, limits_.begin() + last);
  if (end <= positions_[first]) return false;
  std::fill(positions_.begin() + first, positions_.begin() + last, end);
  return true;
}

bool Locks::advance() {
  // All limits come from the state before this step, which is what makes its moves independent.
  for (int index = first_stream_.front(); index < first_stream_.back(); ++index) {
    limits_[index] = std::min(readable(streams_[index]), writable(streams_[index]));
  }
  bool moved = false;
  for (int transfer = 0; transfer < std::ssize(phase_.transfers); ++transfer) {
    moved |= phase_.transfers[transfer].route == Route::L1ToL2 ? advance_merge(transfer)
                                                               : advance_together(transfer);
  }
  return moved;
}

std::optional<Locks::Step> Locks::next_step(int transfer) const {
  const bool is_merge = phase_.transfers[transfer].route == Route::L1ToL2;
  Step step{.first_stream = is_merge ? merge_turn(transfer) : first_stream_[transfer],
            .streams = is_merge ? 1 : first_stream_[transfer + 1] - first_stream_[transfer]};
  for (int index = step.first_stream; index < step.first_stream + step.streams; ++index) {
    if (is_held_up(index)) return std::nullopt;
    const Stream& stream = streams_[index];
    const auto left_of = [&](std::int64_t volume) { return volume - positions_[index] % volume; };
    const std::int64_t in_slots = std::min(left_of(stream.source_volume), left_of(stream.target_volume));
    step.elements = index == step.first_stream ? in_slots : std::min(step.elements, in_slots);
  }
  return step;
}

void Locks::take(const Step& step) {
  for (int index = 0; index < step.streams; ++index) positions_[step.first_stream + index] += step.elements;
}

bool Locks::can_acquire(int core, int port) const {
  return !is_held_up(port_stream(core, port));
}

std::int64_t Locks::released(int core, int port) const {
  return positions_[port_stream(core, port)];
}

void Locks::release(int core, int port) {
  ++positions_[port_stream(core, port)];
}

std::int64_t Locks::filled(BufferId buffer) const {
  const std::optional<int> store = store_index_[buffer * kStampCores];
  const Party* writer = store ? slowest(stores_[*store].writers) : nullptr;
  return writer == nullptr ? 0 : passed(*writer);
}

bool Locks::transfers_done() const {
  return std::ranges::all_of(std::views::iota(first_stream_.front(), first_stream_.back()),
                             [&](int stream) { return is_done(stream); });
}

std::string Locks::name_of_stream(int stream) const {
  const Stream& named = streams_[stream];
  std::string core = to_text(core_at(named.core));
  if (named.transfer < 0) return core;
  const Transfer& transfer = phase_.transfers[named.transfer];
  const std::array<std::string, 4> routes{"L3 to L2", "L2 to " + core, core + " to L2", "L2 to L3"};
  return sformat("the transfer from {} ({})", routes.at(static_cast<int>(transfer.route)), transfer.origin);
}

Locks::Wait Locks::wait_on_stores(int stream) const {
  const Stream& waiter = streams_[stream];
  const bool starved = readable(waiter) <= positions_[stream];
  const Store& store = stores_[starved ? waiter.source : waiter.target];
  const int other = slowest(starved ? store.writers : store.readers)->stream;
  return {sformat("waits for {} to {} {}", name_of_stream(other), starved ? "fill" : "free",
                  plan_.buffers[store.buffer].name),
          other};
}

Locks::Wait Locks::wait_of(int stream, const std::array<CoreWait, kStampCores>& cores) const {
  const Stream& waiter = streams_[stream];
  if (waiter.transfer < 0) {
    const CoreWait& core = cores.at(waiter.core);
    if (!core.port) return {sformat("has made all its {}", counted(core.call, "call"))};
    const int port = port_stream(waiter.core, *core.port);
    if (is_done(port)) return {sformat("asks in call {} for a buffer too many", core.call)};
    const Wait wait = wait_on_stores(port);
    return {sformat("{}, in call {}", wait.text, core.call), wait.on};
  }
  if (is_done(stream)) return {sformat("has moved all its {} elements", waiter.length)};

  if (is_held_up(stream)) return wait_on_stores(stream);
  if (phase_.transfers[waiter.transfer].route == Route::L1ToL2) {
    const int turn = merge_turn(waiter.transfer);
    return {sformat("waits for its turn in the merge, after {}", name_of_stream(turn)), turn};
  }
  int sibling = first_stream_[waiter.transfer];
  while (!is_held_up(sibling)) ++sibling;
  return {sformat("shares its broadcast with {}", name_of_stream(sibling)), sibling};
}

std::vector<std::string> Locks::explain_stall(const std::array<CoreWait, kStampCores>& cores) const {
  const auto waiting =
      std::ranges::find_if(cores, [](const CoreWait& core) { return core.port.has_value(); });
  int unfinished = first_stream_.front();
  while (unfinished + 1 < first_stream_.back() && is_done(unfinished)) ++unfinished;
  std::optional<int> stream = waiting != cores.end() ? port_stream(waiting - cores.begin(), 0) : unfinished;

  std::vector<std::string> lines;
  std::set<std::string> seen;
  while (stream) {
    const Wait wait = wait_of(*stream, cores);
    const std::string line = sformat("{} {}", name_of_stream(*stream), wait.text);
    if (!seen.insert(line).second) break;
    lines.push_back(line);
    stream = wait.on;
  }
  return lines;
}

}  // namespace opsmith::aie
