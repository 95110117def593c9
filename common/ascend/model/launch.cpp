#include "ascend/model/launch.h"

#include <cstdio>

#include "ascend/model/atomics.h"
#include "ascend/model/crew.h"
#include "ascend/model/global_memory.h"
#include "host_launch.h"

namespace ascend_model {

opsmith::ascend::CallResult run_blocks(const Launch& launch, const std::function<void()>& kernel) {
  opsmith::ascend::CallResult result;
  settle_global_memory();
  const int64_t bytes = whole_blocks(launch.ub_bytes());
  Core& state = core();
  take_turns(launch.blocks, [&](int64_t block) {
    // InitBuffer poisons what it hands out, so the last block's bytes may stay.
    state = {.launch = launch, .block = block, .ub = std::move(state.ub), .poison = std::move(state.poison)};
    state.ub.resize(bytes);
    state.poison.resize(bytes);
    state.uses.resize(bytes / kBlockBytes);
    kernel();
    require_tensors_freed();
    require_flags_lowered();
    require_atomic_cleared();
    require_task_type();
    for (const auto& [call, repeats] : state.repeats_by_call) state.work.vector_repeats[call] += repeats;
    result.cores.push_back(std::move(state.work));
    result.ub_bytes = std::max(result.ub_bytes, state.peak_bytes);
  });
  current_step() = {};
  return result;
}

bool launch(int64_t blocks, void (*kernel)(const void*), const void* closure) {
  try {
    return blocks > 0 && !run_blocks({.blocks = blocks}, [&] { kernel(closure); }).cores.empty();
  } catch (const opsmith::Error& error) {
    std::fputs(opsmith::to_text(error.diagnostics()).c_str(), stderr);
    return false;
  }
}

}  // namespace ascend_model
