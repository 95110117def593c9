#include "flow/author/create_operator.h"

#include <algorithm>

#include "base/text.h"
#include "flow/author/documents.h"
#include "flow/workspace_files.h"
#include "graph/io/io.h"
#include "graph/spec/spec.h"
#include "target/targets.h"

namespace opsmith::flow {

Blueprint generated_blueprint(const std::string& name, const graph::Model& spec, const std::string& domain,
                              const Target& target) {
  const LoweredSpec lowered(spec);
  const graph::Model stored = any_shape_spec(lowered);
  const bool is_rank_free = lowered.formula.is_rank_free;
  // An adapter declares ranks, and must be the one that `generate` renders from the stored spec.
  const Implementation implementation = target.generate(name, is_rank_free ? LoweredSpec(stored) : lowered);
  return {.name = name,
          .config = {.domain = domain,
                     .targets = {target.facts.name},
                     .dtypes = {device_dtype(spec)},
                     .rank_free = is_rank_free,
                     .stacks_outputs = implementation.stacks_outputs.value_or(false),
                     .generated = project::hashes_of(implementation.files)},
          .spec = stored,
          .implementation = implementation.files};
}

void add_production_case(Blueprint& blueprint, const std::vector<TensorType>& inputs) {
  std::vector<Shape> shapes;
  for (const TensorType& input : inputs) {
    if (element_count(input.shape) == 0) {
      throw InputError(
          {.rule = "GEN001",
           .where = blueprint.spec.origin(),
           .what = sformat("cannot make an operator for the empty tensor {}, which no transfer can carry",
                           to_text(input)),
           .fix = "leave these nodes to the CPU, where they cost nothing"});
    }
    project::require_fit_for_case(input.shape, blueprint.spec.origin());
    shapes.push_back(input.shape);
  }
  if (std::ranges::count(blueprint.production, shapes) == 0) blueprint.production.push_back(shapes);
}

std::string default_case_file(const graph::Model& spec, bool rank_free,
                              const std::vector<std::vector<Shape>>& production) {
  return project::to_yaml(
      project::CaseFile{reference::default_cases(graph::inline_functions(spec), rank_free, production)});
}

FileSet source_files(const Blueprint& blueprint) {
  const std::string cases =
      default_case_file(blueprint.spec, blueprint.config.rank_free, blueprint.production);
  project::OpConfig config = blueprint.config;
  config.generated.merge(project::hashes_of({{std::string(kCasesFile), cases}}));
  FileSet files = blueprint.implementation;
  files.insert({{"op.yaml", project::to_yaml(config)},
                {std::string(kSpecFile), graph::to_text(blueprint.spec)},
                {std::string(kCasesFile), cases}});
  return files;
}

std::vector<fs::path> create_operator(const Context& context, const Blueprint& blueprint) {
  context.workspace.require_new_operator(blueprint.name);
  FileSet files = source_files(blueprint);
  files.emplace("Makefile", operator_makefile(context.workspace));
  const fs::path folder = context.workspace.op_folder(blueprint.name);
  TempFolder staging(folder.parent_path());
  write_files(staging.path(), files);
  FileSet documents = render_documents(context, load_operator(blueprint.name, staging.path()));
  write_files(staging.path(), documents);
  files.merge(documents);
  // Another command may have taken the name meanwhile.
  if (!staging.move_to(folder)) context.workspace.require_new_operator(blueprint.name);

  std::vector<fs::path> paths;
  for (const auto& file : files) paths.push_back(folder / file.first);
  return paths;
}

}  // namespace opsmith::flow
