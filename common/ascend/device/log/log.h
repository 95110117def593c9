#pragma once
// Tiling files count on CANN's header to bring more than it needs.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <set>

#include "graph/types.h"
#include "securec.h"

// Errors and warnings are printed, and a failure's diagnostic quotes them. `where` is a context or a name.
#define OP_LOGE(where, ...) \
  (static_cast<void>(where), std::fprintf(stderr, __VA_ARGS__), std::fputc('\n', stderr))
#define OP_LOGW OP_LOGE
#define OP_LOGI(where, ...) static_cast<void>(where)
#define OP_LOGD OP_LOGI

// NOLINTBEGIN(bugprone-macro-parentheses): these take statements
#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
