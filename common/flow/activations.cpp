#include "flow/activations.h"

#include <algorithm>

#include "base/hash.h"
#include "base/installation.h"
#include "base/tensor_store.h"
#include "base/text.h"
#include "flow/model.h"
#include "flow/operator_nodes.h"
#include "flow/simulate.h"

namespace opsmith::flow {
namespace {

std::string tensor_key(std::size_t instance, std::size_t input) {
  return sformat("{} {}", instance, input);
}

/// Covers the weights of a model in several files too: those that lie beside it, by size and date.
std::string model_key(const fs::path& file) {
  std::vector<std::string> neighbours;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(file).parent_path())) {
    // A hidden file may be another command's temporary, and gone in a moment.
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    neighbours.push_back(sformat("{} {} {}", entry.path().filename().string(), entry.file_size(),
                                 entry.last_write_time().time_since_epoch().count()));
  }
  std::ranges::sort(neighbours);
  return fingerprint({fs::absolute(file).string(), join(neighbours)});
}

std::string activations_key(const Context& context, const project::ModelFolder& folder, const Operator& op) {
  std::vector<std::string> dims;
  for (const auto& [name, extent] : context.dims) dims.push_back(sformat("{}={}", name, extent));
  const std::optional<fs::path>& inputs = folder.config.inputs;
  return fingerprint({model_key(project::model_file(context.workspace, folder, context.progress)),
                      read_file(folder.release_file()), join(dims),
                      inputs ? fingerprint_path(folder.folder / *inputs) : "", op.name,
                      read_file(op.folder / kSpecFile), op.config.rank_free ? "free" : "",
                      installation::build_id()});
}

TensorMap capture(const Context& context, const project::ModelFolder& folder, const Operator& op,
                  const project::ReleaseOperator& entry) {
  context.progress(sformat("Running {} for the real inputs of {}", folder.name, op.name));
  const OpenModel opened = open_model(context, folder);
  const std::vector<graph::Match> matches = instances_in(opened.model, op, entry);
  std::vector<std::string> taps;
  for (const graph::Match& match : matches) taps.insert(taps.end(), match.inputs.begin(), match.inputs.end());
  const TensorMap tapped = evaluate(context, opened.model, opened.target.config.custom_ops,
                                    opened.target.device, model_inputs(opened), taps);
  TensorMap tensors;
  for (std::size_t instance = 0; instance < matches.size(); ++instance) {
    for (std::size_t input = 0; input < matches[instance].inputs.size(); ++input) {
      tensors[tensor_key(instance, input)] = tapped.at(matches[instance].inputs[input]);
    }
  }
  return tensors;
}

}  // namespace

std::vector<Activations> real_activations(const Context& context, const Operator& op) {
  std::vector<Activations> all;
  for (const std::string& name : context.workspace.models()) {
    if (!fs::exists(context.workspace.model_folder(name) / "release.yaml")) continue;
    const project::ModelFolder folder = project::resolve_model(context.workspace, name);
    const auto entry = std::ranges::find(folder.config.operators, op.name, &project::ReleaseOperator::name);
    if (entry == folder.config.operators.end()) continue;
    if (project::needs_download(context.workspace, folder)) {
      context.progress(
          sformat("Leaving out the inputs that {} gets in {}, which is not downloaded yet", op.name, name));
      continue;
    }

    const auto produce = [&](const fs::path& staging) {
      store_tensors(staging, capture(context, folder, op, *entry));
    };
    TensorMap tensors =
        load_tensors(context.cache().get("activations", activations_key(context, folder, op), produce));
    for (std::size_t instance = 0; tensors.contains(tensor_key(instance, 0)); ++instance) {
      Activations& activations = all.emplace_back(sformat("{} #{}", name, instance + 1));
      for (std::size_t input = 0; input < op.spec.inputs().size(); ++input) {
        activations.inputs.push_back(std::move(tensors.at(tensor_key(instance, input))));
      }
    }
  }
  return all;
}

}  // namespace opsmith::flow
