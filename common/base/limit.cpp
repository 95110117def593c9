#include "base/limit.h"

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith {

void require_within(const Limit& limit, std::int64_t found, std::string_view where) {
  if (found <= limit.most) return;
  throw InputError({.rule = "LIM001",
                    .where = std::string(where),
                    .what = sformat("too many {}: {}, and the limit is {}", limit.counts, found, limit.most),
                    .fix = std::string(limit.fix)});
}

}  // namespace opsmith
