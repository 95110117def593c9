#pragma once
#include <functional>

#include "ascend/model/core.h"

namespace ascend_model {

/// Calls `run_block` for each block, one at a time. They run in turn on this thread, unless the first reaches
/// a SyncAll: the others then need a stack each, to wait on.
void take_turns(int64_t blocks, const std::function<void(int64_t)>& run_block);

/// Traps if the block has called SyncAll, and its task type rules that out. A kernel may state its type
/// anywhere.
void require_task_type();

}  // namespace ascend_model
