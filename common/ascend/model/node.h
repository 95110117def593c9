#pragma once
#include "ascend/model/core.h"
#include "ascend/model/definition.h"

namespace ascend_model {

struct Node {
  const OpRecord& op;
  std::vector<gert::Tensor> inputs, outputs;
  gert::RuntimeAttrs attributes;
  fe::PlatFormInfos platform;

  /// What the tiling function sets.
  uint32_t blocks = 0;
  uint64_t tiling_key = 0;
  std::array<size_t, 16> workspaces{};
  gert::TilingData tiling;
};

/// What the host side makes of a call.
struct Tiled {
  std::vector<opsmith::TensorType> outputs;
  Launch launch;
  int64_t workspace_bytes = 0;
  std::string tiling_data;
};

/// Runs inference and tiling. Throws CheckError if one fails.
[[nodiscard]] Tiled run_host_side(const OpRecord& op, const opsmith::ascend::Signature& signature,
                                  const opsmith::ascend::Call& call,
                                  const opsmith::ascend::Platform& platform);

}  // namespace ascend_model
