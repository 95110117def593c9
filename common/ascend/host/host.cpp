#include "ascend/host/host.h"

#include <algorithm>
#include <csignal>

#include "ascend/host/compile.h"
#include "ascend/host/protocol.h"
#include "base/installation.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/write_failure.h"

namespace opsmith::ascend {
namespace {

constexpr std::size_t kLongestOutput = 2000;
/// The runner limits its own processor time. This much more on the clock ends one that only waits.
constexpr double kPatience = 6;

Diagnostic death_of(const ProcessResult& process, const std::string& last_step, Seconds limit) {
  const std::string after = last_step.empty() ? "" : ", in or after this call";
  if (process.timed_out || process.signal == SIGPROF) {
    return {.rule = "ASC014",
            .where = last_step,
            .what = sformat("the operator still runs after {} s{}", limit.count(), after),
            .fix = "look for a loop that never ends, such as one whose tile length is 0"};
  }
  return {.rule = "ASC014",
          .where = last_step,
          .what = sformat("the operator {}{}", describe_end(process), after),
          .fix = "look for a bad pointer, a division by zero or an uncaught exception"};
}

/// Diagnostics without a place of their own get the side that is at fault.
Answer ask_runner(const HostOperator& op, const Request& request, const Cache& cache) {
  const TempFolder folder = cache.scratch();
  write_request(folder.path(), request);
  const ProcessResult process = run_process({.program = installation::library("opsmith-ascend"),
                                             .arguments = {folder.path()},
                                             .time_limit = request.options.time_limit * kPatience});
  throw_if_out_of_room("the host model", process.exit_code);
  std::optional<Answer> answer = read_answer(folder.path());
  if (!answer) {
    const std::string last_step = fs::exists(folder / kLastStepFile) ? read_file(folder / kLastStepFile) : "";
    answer = Answer{.result = {.diagnostics = {death_of(process, last_step, request.options.time_limit)}}};
  }
  const std::string output =
      trim(process.output.substr(process.output.size() - std::min(process.output.size(), kLongestOutput)));
  for (Diagnostic& diagnostic : answer->result.diagnostics) {
    const bool is_of_host =
        request.kernel.empty() || diagnostic.rule == "ASC013" || diagnostic.rule == "ASC015";
    const bool is_death = diagnostic.rule == "ASC014";
    if (diagnostic.where.empty() && is_of_host) diagnostic.where = "op_host";
    if (diagnostic.where.empty() && !is_death) diagnostic.where = kernel_file(op.definition);
    diagnostic.where = place_in(op, diagnostic.where);
    if (!output.empty() && (is_of_host || is_death)) diagnostic.what += ": " + output;
  }
  return std::move(*answer);
}

std::string dtypes_text(const std::vector<DType>& dtypes) {
  std::vector<std::string_view> names;
  for (const DType dtype : dtypes) names.push_back(name_of(dtype));
  return sformat("({})", join(names));
}

Diagnostic no_signature(const HostOperator& op, const std::vector<DType>& dtypes) {
  std::vector<std::string> declared;
  for (const Signature& signature : op.definition.signatures)
    declared.push_back(dtypes_text(signature.inputs));
  return {.rule = "ASC015",
          .where = display_path(op.folder / "op_host"),
          .what = sformat("{} takes {}, but not {}", op.definition.op_type, join(declared, " or "),
                          dtypes_text(dtypes)),
          .fix = "add an entry to each DataType and Format list, or give inputs that it takes"};
}

}  // namespace

HostOperator load_on_host(FileSet sources, const fs::path& folder, const Cache& cache) {
  HostOperator op{.sources = std::move(sources), .folder = folder};
  Answer answer = ask_runner(op, {.host_side = compile_host_side(op, cache)}, cache);
  if (has_errors(answer.result.diagnostics)) throw CheckError(answer.result.diagnostics);
  op.definition = std::move(answer.definition);
  op.tiling_declarations = std::move(answer.tiling_declarations);
  return op;
}

std::vector<CallResult> run_on_host(const HostOperator& op, const std::vector<Call>& calls,
                                    const Cache& cache, const RunOptions& options, int threads) {
  const fs::path host_side = compile_host_side(op, cache);
  // By the inputs' dtypes, for those that have a signature.
  std::map<std::vector<DType>, std::pair<Signature, fs::path>> kernels;
  for (const Call& call : calls) {
    const std::vector<DType> dtypes = dtypes_of(call.inputs);
    const auto signature = std::ranges::find(op.definition.signatures, dtypes, &Signature::inputs);
    if (signature != op.definition.signatures.end() && !kernels.contains(dtypes))
      kernels[dtypes] = {*signature, compile_kernel(op, *signature, cache)};
  }
  std::vector<CallResult> results(calls.size());
  for_each_in_parallel(calls.size(), threads, [&](std::size_t index) {
    const std::vector<DType> dtypes = dtypes_of(calls[index].inputs);
    if (!kernels.contains(dtypes)) {
      results[index].diagnostics = {no_signature(op, dtypes)};
      return;
    }
    const auto& [signature, kernel] = kernels.at(dtypes);
    results[index] = ask_runner(op, {host_side, kernel, signature, calls[index], options}, cache).result;
  });
  return results;
}

}  // namespace opsmith::ascend
