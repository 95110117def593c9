#pragma once
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ascend/host/platform.h"
#include "base/cache.h"
#include "base/diagnostic.h"
#include "base/process.h"
#include "base/tensor.h"

// Compiles an Ascend C operator against the host model, and runs its inference, tiling and kernel there.
namespace opsmith::ascend {

/// One column of an operator's definition.
struct Signature {
  std::vector<DType> inputs;
  std::vector<DType> outputs;
  bool operator==(const Signature&) const = default;
};

using AttributeValue = std::variant<std::int64_t, float, std::string, std::vector<std::int64_t>>;

struct DeclaredAttribute {
  std::string name;
  /// Its default, which tells its type. A bool is 0 or 1.
  AttributeValue value;
  bool is_bool = false;
};

/// One of those that ASCENDC_TPL_SEL lists.
struct EntryInstance {
  std::uint64_t key = 0;
  /// The entry's template arguments, as the kernel spells them.
  std::vector<std::string> arguments;
};

/// What the operator's host side declares.
struct Definition {
  std::string op_type;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Signature> signatures;
  std::vector<DeclaredAttribute> attributes;
  std::vector<EntryInstance> instances;
};

/// An operator whose host side is compiled. Its kernel is compiled for a signature when a call first needs
/// it.
struct HostOperator {
  /// op_host/ and op_kernel/, by their paths below `folder`, with the library's headers that they include.
  FileSet sources;
  /// Where the user has them, for diagnostics.
  fs::path folder;
  Definition definition;
  /// For the kernel, of tiling data that the host side defines with macros.
  std::string tiling_declarations;
};

/// Throws CheckError if the host side does not compile or defines no operator.
[[nodiscard]] HostOperator load_on_host(FileSet sources, const fs::path& folder, const Cache& cache);

/// The inputs' dtypes choose the signature.
struct Call {
  std::vector<Tensor> inputs;
  /// Those that the definition does not declare are ignored.
  std::map<std::string, AttributeValue> attributes;
};

/// What one core did, for an estimate.
struct CoreWork {
  /// Of 256 B each, by the name of the call, such as "Exp".
  std::map<std::string, std::int64_t> vector_repeats;
  std::int64_t vector_calls = 0;
  /// GetValue and SetValue.
  std::int64_t scalar_accesses = 0;
  std::int64_t loads = 0;
  std::int64_t stores = 0;
  /// The rows of those copies, and their bytes.
  std::int64_t copied_rows = 0;
  std::int64_t loaded_bytes = 0;
  std::int64_t stored_bytes = 0;
  /// The most tensors that one queue has passed on.
  std::int64_t tiles = 0;
  /// The calls of AllocTensor that had to wait for a queue's only buffer, and of PipeBarrier<PIPE_ALL>.
  std::int64_t single_buffer_waits = 0;
  std::int64_t full_barriers = 0;
};

struct CallResult {
  /// None if a diagnostic is an error.
  std::optional<std::vector<Tensor>> outputs;
  /// Placed in the user's files.
  Diagnostics diagnostics;
  /// One for each block that was launched.
  std::vector<CoreWork> cores;
  /// The most that one core's buffers took.
  std::int64_t ub_bytes = 0;
};

struct RunOptions {
  Platform platform;
  /// For one call.
  Seconds time_limit{10};
};

/// Runs each call in a child process, `threads` at a time; 0 takes every core. One that fails does not keep
/// the others from running. Throws CheckError if the kernel does not compile.
[[nodiscard]] std::vector<CallResult> run_on_host(const HostOperator& op, const std::vector<Call>& calls,
                                                  const Cache& cache, const RunOptions& options = {},
                                                  int threads = 0);

}  // namespace opsmith::ascend
