#pragma once
#include <string_view>
#include <vector>

#include "aie/tiler/run_tiler.h"
#include "base/text.h"

namespace opsmith::aie {

/// For tests: an instance of float32 tensors.
[[nodiscard]] inline Instance float_instance(const std::vector<Shape>& inputs, const Shape& output) {
  Instance instance{.output = {DType::Float32, output}};
  for (const Shape& shape : inputs) instance.inputs.push_back({DType::Float32, shape});
  return instance;
}

/// For tests: runs `job` with `text` as its tiler, whose lines show as "tiler.py:N".
[[nodiscard]] inline std::vector<TilerResult> run_tiler_text(std::string_view text, TilerJob job) {
  const TempFolder folder;
  job.tiler = folder / "tiler.py";
  job.config.path = "op.yaml";
  job.config.tiling = "tiler.py";
  job.line_map = [](const fs::path&, int line) { return sformat("tiler.py:{}", line); };
  write_file(job.tiler, text);
  return run_tiler(job);
}

}  // namespace opsmith::aie
