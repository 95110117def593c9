#include "ascend/model/global_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "ascend/model/atomics.h"
#include "host_launch.h"

namespace ascend_model {
namespace {

/// On each side of an allocation, so that a wild address still tells which one was meant.
constexpr int64_t kGuardBytes = int64_t{1} << 32;
constexpr int64_t kCacheLineBytes = 64;
/// Fills what is unwritten. A store through a raw pointer bypasses the model, and shows as a change in it.
constexpr uint8_t kUnwrittenByte = 0xCD;

/// The unsettled stores that an atomic one combines with, and so hides.
struct Underneath {
  /// Another block, whose atomic store may in fact come later.
  std::optional<int64_t> partner;
  /// One that is not atomic, and that other blocks must therefore wait for.
  uint32_t plain_store = 0;
  bool operator==(const Underneath&) const = default;
};

struct Store {
  int64_t block = 0;
  Instruction instruction;
  Step step;
  bool is_atomic = false;
  Underneath underneath;
  /// Of a SetValue, until it is written back.
  const void* cached_at = nullptr;
  /// The SyncAlls that came before it reached memory.
  int64_t round = 0;
};

struct Allocation {
  std::string name;
  uint8_t* data;
  int64_t bytes;
  Contents contents;
  /// For each byte, the last store to it, or 0.
  uint32_t* stores;
  /// For each cache line, the last SetValue in it, or 0.
  uint32_t* line_stores;

  [[nodiscard]] bool is_unwritten(int64_t offset) const {
    return contents == Contents::Unwritten && stores[offset] == 0 && data[offset] == kUnwrittenByte;
  }
};

struct GlobalMemory {
  std::vector<Allocation> allocations;
  std::vector<Store> stores{1};
  /// The stores before this one belong to earlier launches.
  uint32_t first_unsettled = 1;
  int64_t round = 0;
  /// By block, the stores that are still in its cache.
  std::map<int64_t, std::vector<uint32_t>> cached;

  /// Whether every block may rely on the store.
  [[nodiscard]] bool is_settled(uint32_t id) const {
    return id < first_unsettled || (stores[id].round < round && stores[id].cached_at == nullptr);
  }
};
GlobalMemory memory;

/// Zeros, which cost nothing until they are touched.
void* map_pages(int64_t bytes, int protection) {
  void* pages = mmap(nullptr, bytes + 1, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return pages;
}

uint32_t* map_counters(int64_t count) {
  return static_cast<uint32_t*>(map_pages(count * 4, PROT_READ | PROT_WRITE));
}

struct Place {
  const Allocation& allocation;
  int64_t offset;
};

Place find_place(const void* address, int64_t bytes) {
  for (const Allocation& allocation : memory.allocations) {
    const int64_t offset = reinterpret_cast<intptr_t>(address) - reinterpret_cast<intptr_t>(allocation.data);
    if (offset < -kGuardBytes || offset >= allocation.bytes + kGuardBytes) continue;
    if (offset >= 0 && offset + bytes <= allocation.bytes) return {allocation, offset};
    trap(Fault::Bounds,
         sformat("it reaches bytes {} to {} of {}, which has {} B", offset, offset + bytes - 1,
                 allocation.name, allocation.bytes),
         "correct the offset, and copy the last tile at its true length with DataCopyPad");
  }
  trap(Fault::Bounds, "the address is in no tensor of global memory",
       "call SetGlobalBuffer first, and check the offset");
}

/// Traps unless the store `id` precedes the current access, which is by `pipe`.
void require_after_store(uint32_t id, pipe_t pipe, const Allocation& allocation, int64_t offset) {
  if (memory.is_settled(id)) return;
  const Store& store = memory.stores[id];
  if (store.is_atomic && pipe == PIPE_MTE3 && core().atomic)
    return require_after_store(store.underneath.plain_store, pipe, allocation, offset);
  if (store.block != core().block || store.underneath.partner) {
    trap(Fault::Race,
         sformat("block {} touches byte {} of {}, which block {} writes with {}", core().block, offset,
                 allocation.name,
                 store.block != core().block ? store.block : store.underneath.partner.value_or(0),
                 describe(store.step)),
         store.cached_at != nullptr && store.round < memory.round
             ? "call DataCacheCleanAndInvalid between SetValue and SyncAll"
             : "give each block a part of its own, by GetBlockIdx(), or put SyncAll between the two");
  }
  if (pipe == PIPE_S) {
    core().pipes.await(store.instruction);
  } else {
    core().pipes.require_after(store.instruction);
  }
}

void require_after_stores(const Place& place, int64_t bytes, pipe_t pipe) {
  if (place.allocation.contents == Contents::Input) return;
  uint32_t checked = 0;
  for (int64_t at = place.offset; at < place.offset + bytes; ++at) {
    if (place.allocation.stores[at] == checked) continue;
    checked = place.allocation.stores[at];
    require_after_store(checked, pipe, place.allocation, at);
  }
}

/// A scalar store writes its whole cache line back, so no other core may store there in any way.
void require_own_lines(const Place& place, int64_t bytes, bool is_scalar) {
  const Allocation& allocation = place.allocation;
  for (int64_t line = place.offset / kCacheLineBytes; line * kCacheLineBytes < place.offset + bytes; ++line) {
    std::span<const uint32_t> rivals(allocation.line_stores + line, 1);
    if (is_scalar && memory.is_settled(rivals.front()))
      rivals = {allocation.stores + line * kCacheLineBytes, kCacheLineBytes};
    for (const uint32_t id : rivals) {
      const Store& store = memory.stores[id];
      if (memory.is_settled(id) || store.block == core().block) continue;
      trap(Fault::Race,
           sformat("blocks {} and {} both write the 64 B line at byte {} of {}, and SetValue writes all of "
                   "it back",
                   store.block, core().block, line * kCacheLineBytes, allocation.name),
           "store with DataCopyPad, or give each block whole lines");
    }
  }
}

/// Checks what an atomic store combines with.
Underneath underneath_atomic(const Place& place, int64_t bytes) {
  Underneath found;
  for (int64_t at = place.offset; at < place.offset + bytes; ++at) {
    if (place.allocation.is_unwritten(at)) {
      trap(Fault::Uninitialised,
           sformat("the store is atomic, but nothing has written byte {} of {}", at, place.allocation.name),
           "fill it first, with InitGlobalMemory and then SyncAll");
    }
    const uint32_t id = place.allocation.stores[at];
    if (memory.is_settled(id)) continue;
    const Store& store = memory.stores[id];
    if (!found.partner) found.partner = store.block != core().block ? store.block : store.underneath.partner;
    if (found.plain_store == 0) found.plain_store = store.is_atomic ? store.underneath.plain_store : id;
  }
  return found;
}

void store_bytes(void* dst, const void* src, int64_t bytes, Instruction instruction) {
  const Place place = find_place(dst, bytes);
  if (place.allocation.contents == Contents::Input) {
    trap(Fault::Bounds, sformat("it writes to {}", place.allocation.name),
         "write only to outputs and the workspace");
  }
  const bool is_scalar = instruction.pipe == PIPE_S;
  require_after_stores(place, bytes, instruction.pipe);
  require_own_lines(place, bytes, is_scalar);
  const Store& last = memory.stores.back();
  const bool is_next_row = !is_scalar && memory.stores.size() > memory.first_unsettled &&
                           last.block == core().block && last.instruction.number == instruction.number;
  const std::optional<Atomic> atomic = is_scalar ? std::nullopt : core().atomic;
  const Underneath underneath = atomic ? underneath_atomic(place, bytes) : Underneath();
  if (!is_next_row || last.underneath != underneath)
    memory.stores.push_back({core().block, instruction, current_step(), atomic.has_value(), underneath,
                             is_scalar ? dst : nullptr, memory.round});
  const auto id = static_cast<uint32_t>(memory.stores.size() - 1);
  std::fill_n(place.allocation.stores + place.offset, bytes, id);
  if (is_scalar) {
    place.allocation.line_stores[place.offset / kCacheLineBytes] = id;
    memory.cached[core().block].push_back(id);
  }
  if (atomic) return combine(*atomic, dst, src, bytes);
  std::memcpy(dst, src, bytes);
}

bool is_all_unwritten(const Allocation& allocation, int64_t offset, int64_t bytes) {
  for (int64_t at = offset; at < offset + bytes; ++at) {
    if (!allocation.is_unwritten(at)) return false;
  }
  return true;
}

}  // namespace

uint8_t* allocate_global(std::string name, int64_t bytes, Contents contents, const void* source) {
  uint8_t* data = static_cast<uint8_t*>(map_pages(bytes + 2 * kGuardBytes, PROT_NONE)) + kGuardBytes;
  if (mprotect(data, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  if (contents == Contents::Unwritten) {
    std::fill_n(data, bytes, kUnwrittenByte);
  } else {
    std::copy_n(static_cast<const uint8_t*>(source), bytes, data);
  }
  memory.allocations.push_back({std::move(name), data, bytes, contents, map_counters(bytes + kCacheLineBytes),
                                map_counters(divide_up(bytes, kCacheLineBytes))});
  return data;
}

uint8_t* global_memory(const char* name, int64_t bytes, const void* contents) {
  return allocate_global(name, bytes, contents != nullptr ? Contents::Given : Contents::Unwritten, contents);
}

void load_global(const Span& dst, const void* src) {
  const Place place = find_place(src, dst.bytes);
  require_after_stores(place, dst.bytes, PIPE_MTE2);
  dst.assign(src);
  if (place.allocation.contents != Contents::Unwritten) return;
  for (int64_t at = 0; at < dst.bytes; ++at) {
    if (place.allocation.is_unwritten(place.offset + at)) dst.poison[at] = kPoisoned;
  }
}

void store_global(void* dst, const Span& src) {
  store_bytes(dst, src.data, src.bytes, core().pipes.current());
  if (const auto at = src.first_poison()) {
    const Place place = find_place(dst, src.bytes);
    trap(Fault::Uninitialised,
         sformat("byte {} of {} gets a value that is uninitialised or padding, or was computed from such",
                 place.offset + *at, place.allocation.name),
         "compute all that is stored, and store only the true length");
  }
}

void get_global(const void* address, int64_t bytes, void* value) {
  const Place place = find_place(address, bytes);
  require_after_stores(place, bytes, PIPE_S);
  if (is_all_unwritten(place.allocation, place.offset, bytes)) {
    trap(Fault::Uninitialised,
         sformat("nothing has written byte {} of {}", place.offset, place.allocation.name), "write it first");
  }
  ++core().work.scalar_accesses;
  std::memcpy(value, address, bytes);
}

void set_global(void* address, int64_t bytes, const void* value) {
  ++core().work.scalar_accesses;
  store_bytes(address, value, bytes, {});
}

void write_back(const void* address) {
  const auto line_of = [](const void* byte) { return reinterpret_cast<intptr_t>(byte) / kCacheLineBytes; };
  std::erase_if(memory.cached[core().block], [&](uint32_t id) {
    Store& store = memory.stores[id];
    if (address != nullptr && line_of(address) != line_of(store.cached_at)) return false;
    store.cached_at = nullptr;
    store.round = memory.round;
    return true;
  });
}

void fill_global(void* dst, int64_t count, const void* value, Type type, int64_t width) {
  require_word(type);
  require_atomic_type(type);
  require_count(count);
  if (count == 0) return;
  std::string bytes;
  for (int64_t at = 0; at < count; ++at) bytes.append(static_cast<const char*>(value), width);
  Pipes& pipes = core().pipes;
  pipes.issue(PIPE_MTE3);
  store_bytes(dst, bytes.data(), count * width, pipes.current());
  pipes.await(pipes.current());
  ++core().work.stores;
  core().work.stored_bytes += count * width;
}

void read_tiling(void* data, int64_t bytes, const void* tiling) {
  const int64_t given = find_place(tiling, 0).allocation.bytes;
  if (given < bytes) {
    trap(Fault::Bounds, sformat("the struct has {} B, but the tiling function gave {} B", bytes, given),
         "use one struct on both sides; after SaveToBuffer, call SetDataSize");
  }
  std::memcpy(data, tiling, bytes);
}

std::optional<int64_t> first_unwritten(const uint8_t* allocation, int64_t width) {
  const Allocation& found = find_place(allocation, 0).allocation;
  for (int64_t offset = 0; offset < found.bytes; offset += width) {
    if (is_all_unwritten(found, offset, width)) return offset / width;
  }
  return std::nullopt;
}

void settle_global_memory() {
  memory.first_unsettled = memory.stores.size();
  memory.cached.clear();
}

void share_global_memory() {
  ++memory.round;
}

}  // namespace ascend_model
