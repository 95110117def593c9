#pragma once
#include <vector>

#include "graph/model.h"
#include "ort/session.h"
#include "reference/gate.h"

namespace opsmith::reference {

/// Knows an operator's right results. One oracle serves every shape, from any number of threads.
class Oracle {
 public:
  /// `spec` need not be bound. Throws ort::Failure if ONNX Runtime cannot load it.
  Oracle(const graph::Model& spec, DType device);

  /// The spec's outputs, computed in float32 from `inputs` rounded to the device's type. Both in the spec's
  /// order. Throws ort::Failure.
  [[nodiscard]] std::vector<Tensor> golden(const std::vector<Tensor>& inputs) const;

  /// The gate on output number `output`. It asks for equality where the spec only copies, lets a requantised
  /// integer be off by one, and on a failure looks for poles, steps and flushed subnormals.
  /// `eps` is as in GateOptions.
  [[nodiscard]] Verdict judge(const std::vector<Tensor>& inputs, const Tensor& actual, const Tensor& golden,
                              const Tolerance& tolerance = {}, std::optional<double> eps = {},
                              std::size_t output = 0) const;

 private:
  graph::Model spec_;
  DType device_;
  ort::Session session_;
};

}  // namespace opsmith::reference
