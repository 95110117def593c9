#pragma once
#include <mutex>
#include <optional>
#include <vector>

#include "graph/model.h"
#include "ort/session.h"
#include "reference/gate.h"

namespace opsmith::reference {

/// Knows an operator's right results. One oracle serves every shape, from any number of threads.
class Oracle {
 public:
  /// `spec` need not be bound. `device` is what float32 tensors are kept as; see stored_dtype.
  Oracle(const graph::Model& spec, DType device);

  /// The spec's outputs, computed in float32 from `inputs` rounded to the device's type, but for
  /// graph::exact_inputs. Both in the spec's order. Throws ort::Failure.
  [[nodiscard]] std::vector<Tensor> golden(const std::vector<Tensor>& inputs) const;

  /// The gate for output number `output`. It takes T from that output's type, asks for equality where the
  /// spec only copies, and lets a few quantised values be off by one. `eps` is as in GateOptions.
  [[nodiscard]] GateOptions gate_for(std::size_t output, const Tolerance& tolerance = {},
                                     std::optional<double> eps = {}) const;

  /// Applies that gate. On a failure it looks for poles, steps, flushed subnormals and needless overflows,
  /// and judges positions that were found among rounded values by the values there.
  [[nodiscard]] Verdict judge(const std::vector<Tensor>& inputs, const Tensor& actual, const Tensor& golden,
                              const Tolerance& tolerance = {}, std::optional<double> eps = {},
                              std::size_t output = 0) const;

 private:
  /// Opened on first use: the gate also serves specs that ONNX Runtime cannot load.
  [[nodiscard]] const ort::Session& session() const;

  graph::Model spec_;
  DType device_;
  std::vector<bool> is_exact_;
  mutable std::mutex opening_;
  mutable std::optional<ort::Session> session_;
};

}  // namespace opsmith::reference
