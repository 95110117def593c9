#include <nlohmann/json.hpp>

#include "ascend/emit/emit.h"
#include "ascend/emit/names.h"
#include "base/paths.h"
#include "base/text.h"
#include "ascend/target/compile.h"
#include "ascend/target/operator.h"
#include "target/target.h"
#include "flow/author/create_operator.h"
#include "flow/author/documents.h"
#include "graph/analysis/shapes.h"
#include "ir/lower.h"
#include "templates/render.h"

namespace opsmith::flow {
namespace {

FileSet below_ascend_folder(const FileSet& files) {
  FileSet moved;
  for (const auto& [name, text] : files) moved[fs::path(kAscendFolder) / name] = text;
  return moved;
}

std::string ascend_kernel_file(const std::string& name) {
  return sformat("{}/op_kernel/{}.cpp", kAscendFolder, ascend::stem_of(ascend::op_type_of(name)));
}

Implementation generate_for_ascend(const std::string& name, const graph::Model& spec) {
  // From the spec as it is stored, so that `generate` gives the same text again.
  return {below_ascend_folder(ascend::emit_operator(name, ir::lower(any_shape_spec(spec)), spec.origin()))};
}

/// How an OpDef lists the tensor's type in the float16, bfloat16 and float32 signatures.
std::string dtype_column(DType dtype) {
  if (dtype == DType::Float32) return "ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT";
  return sformat("{0}, {0}, {0}", ascend::ge_type(dtype));
}

FileSet ascend_skeleton(const std::string& name, const graph::Model& spec) {
  const auto described = [&](const std::vector<std::string>& tensors) {
    nlohmann::json list;
    for (const std::string& tensor : tensors) {
      const DType dtype = graph::value_info(spec, tensor).dtype.value_or(DType::Float32);
      list.push_back({{"name", tensor}, {"dtypes", dtype_column(dtype)}});
    }
    return list;
  };
  const std::string op_type = ascend::op_type_of(name);
  const std::string stem = ascend::stem_of(op_type);
  const nlohmann::json data{{"op_type", op_type},
                            {"stem", stem},
                            {"inputs", described(spec.inputs())},
                            {"outputs", described(spec.outputs())}};
  return below_ascend_folder({{"op_host/" + stem + ".cpp", render("ascend/by_hand/host.cpp", data)},
                              {"op_kernel/" + stem + "_tiling.h", render("ascend/by_hand/tiling.h", data)},
                              {"op_kernel/" + stem + ".cpp", render("ascend/by_hand/kernel.cpp", data)}});
}

FileSet adopt_for_ascend(const fs::path& source, const std::string& /*name*/) {
  FileSet files;
  for (const std::string side : {"op_host", "op_kernel"}) {
    if (!fs::is_directory(source / side)) {
      throw InputError({.rule = "GEN002",
                        .where = display_path(source),
                        .what = sformat("there is no {}/ here", side),
                        .fix = "give --from the folder that holds the operator's op_host/ and op_kernel/"});
    }
    for (const std::string& file : files_below(source / side)) {
      // A release writes its own build files.
      if (file != "CMakeLists.txt") files[fs::path(side) / file] = read_file(source / side / file);
    }
  }
  return below_ascend_folder(files);
}

FileSet ascend_sources(const Operator& op) {
  FileSet sources = below_ascend_folder(ascend::bundle(ascend_folder(op)));
  for (const std::string_view file : {kSpecFile, kCasesFile})
    sources[std::string(file)] = read_file(op.folder / file);
  return sources;
}

}  // namespace

constinit const Backend kAscendBackend{
    .subfolder = kAscendFolder,
    .kernel_file = ascend_kernel_file,
    .has_side = [](const Operator& op) { return fs::is_directory(ascend_folder(op)); },
    .generate = generate_for_ascend,
    .skeleton = ascend_skeleton,
    .adopt = adopt_for_ascend,
    .sources = ascend_sources,
    .device = [](const Context& /*context*/) { return ascend::describe(ascend::Platform{}); },
    .compile = compile_for_ascend,
    .validate = validate_for_ascend,
    .review = review_for_ascend,
    .documents = ascend_documents};

}  // namespace opsmith::flow
