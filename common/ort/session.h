#pragma once
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/tensor.h"

// Runs models on ONNX Runtime's CPU provider. Nothing here writes to the terminal.
namespace opsmith::ort {

struct Options {
  /// A shared library that exports RegisterCustomOps.
  fs::path custom_op_library;
  /// Session configuration entries, set before the library is registered.
  std::map<std::string, std::string> config;
  /// 1 runs on the calling thread and starts no other; 0 uses every core.
  int threads = 1;
  /// Lets ONNX Runtime fuse and fold nodes. Off, a result is that of the graph as it is written.
  bool optimize = false;
};

/// ONNX Runtime refused to load (RUN001) or to run (RUN002) a model.
struct Failure : InputError {
  Failure(Diagnostic diagnostic, std::string ort_message)
      : InputError(std::move(diagnostic)), message(std::move(ort_message)) {}

  /// ONNX Runtime's own words, with those of a custom operator that failed.
  std::string message;
};

/// A loaded model. Copies share it, and threads may run it at the same time.
class Session {
 public:
  /// `where` names the model in diagnostics. Both throw Failure.
  [[nodiscard]] static Session from_bytes(std::string_view model, const std::string& where,
                                          const Options& options = {});
  [[nodiscard]] static Session from_file(const fs::path& model, const Options& options = {});

  [[nodiscard]] const std::vector<std::string>& input_names() const;
  [[nodiscard]] const std::vector<std::string>& output_names() const;

  /// Every output by name. Entries of `inputs` that the model does not take are ignored. Throws Failure.
  [[nodiscard]] TensorMap run(const TensorMap& inputs) const;
  /// The same with tensors in the order of input_names() and output_names().
  [[nodiscard]] std::vector<Tensor> run(const std::vector<const Tensor*>& inputs) const;

 private:
  struct State;
  explicit Session(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

}  // namespace opsmith::ort
