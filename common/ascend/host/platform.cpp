#include "ascend/host/platform.h"

#include "base/text.h"

namespace opsmith::ascend {

std::string describe(const Platform& platform) {
  return sformat("{}, {}", platform.soc, counted(platform.vector_cores, "vector core"));
}

}  // namespace opsmith::ascend
