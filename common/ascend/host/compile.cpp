#include "ascend/host/compile.h"

#include "ascend/host/element_types.h"
#include "ascend/host/protocol.h"
#include "ascend/host/stem.h"
#include "base/hash.h"
#include "base/installation.h"
#include "base/letter_case.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

constexpr Seconds kCompileTimeLimit{300};
constexpr const char* kLauncherFile = "launcher.cpp";
constexpr const char* kLibraryFile = "library.so";

/// The first error in a compiler's output, placed at the last line of the operator's that led to it.
Diagnostic first_error(const std::string& output, const HostOperator& op, const std::string& side) {
  Diagnostic diagnostic{.rule = "ASC011",
                        .where = display_path(op.folder / side),
                        .what = sformat("{} does not compile: {}", side, trim(output)),
                        .fix = "correct it; docs/reference/ascend-kernels.md lists what the host model has"};
  for (const std::string& line : split(output, '\n')) {
    const std::vector<std::string> parts = split(line, ':');
    const std::size_t error = line.find("error: ");
    const std::string file = parts.empty() ? "" : fs::path(parts[0]).lexically_normal().string();
    if (parts.size() > 3 && op.sources.contains(file)) diagnostic.where = place_in(op, file + ":" + parts[1]);
    // The driver only says that the linker failed; the lines before it say why.
    if (error == std::string::npos || line.starts_with("collect2:")) continue;
    diagnostic.what = sformat("{} does not compile: {}", side, line.substr(line.find(' ', error) + 1));
    if (file == kLauncherFile) {
      diagnostic.where = display_path(op.folder / kernel_file(op.definition));
      diagnostic.fix = sformat(
          "name the entry {}, and give it a GM_ADDR for each input, each output, the workspace and the "
          "tiling data",
          stem_of(op.definition.op_type));
    }
    break;
  }
  return diagnostic;
}

/// Unoptimised, since the time goes into the model's library, which the runner has loaded already.
fs::path compile_library(const HostOperator& op, const std::string& side, const FileSet& files,
                         const std::vector<std::string>& arguments, const Cache& cache) {
  static const fs::path headers = installation::share("ascend_device");
  static const std::string tools = fingerprint({installation::tools_id(), fingerprint_path(headers)});
  Command command{.program = installation::tool("g++"),
                  .arguments = {"-O0", "-pipe", "-fPIC", "-shared", "-nodefaultlibs", "-fvisibility=hidden",
                                "-mf16c", "-Werror=return-type", "-fmax-errors=1", "-I" + headers.string()},
                  .environment = {{"LC_ALL", "C"}},
                  .time_limit = kCompileTimeLimit};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  const std::string flags = join(command.arguments);
  std::vector<std::string_view> key{tools, flags};
  for (const auto& [name, text] : files) key.insert(key.end(), {name, text});

  return cache.get("ascend", fingerprint(key), [&](const fs::path& staging) {
    const TempFolder sources = cache.scratch();
    write_files(sources.path(), files);
    command.folder = sources.path();
    command.arguments.insert(command.arguments.end(), {"-lgcc", "-o", staging / kLibraryFile});
    const ProcessResult result = run_process(command);
    if (!result.succeeded()) throw CheckError(first_error(result.output, op, side));
  }) / kLibraryFile;
}

std::string type_macros(const std::vector<std::string>& names, const std::vector<DType>& dtypes) {
  std::string text;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const ElementType& type = element_type_of(dtypes[index]);
    text += sformat("#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} FORMAT_ND\n",
                    upper_case(names[index]), type.in_kernel, type.number);
  }
  return text;
}

std::string launcher(const HostOperator& op, const Signature& signature) {
  const Definition& definition = op.definition;
  std::vector<std::string> arguments;
  while (arguments.size() < definition.inputs.size() + definition.outputs.size() + 2)
    arguments.push_back(sformat("arguments[{}]", arguments.size()));
  return sformat(
      "#include <cstdint>\n{0}{1}{2}#define ASCEND_MODEL_ENTRY {5}\n#include \"{3}\"\n"
      "extern \"C\" [[gnu::visibility(\"default\")]] void {4}(uint8_t** arguments) {{\n"
      "#ifdef ASCEND_MODEL_BY_KEY\nASCEND_MODEL_BY_KEY({6});\n#else\n{5}({6});\n#endif\n}}\n",
      type_macros(definition.inputs, signature.inputs), type_macros(definition.outputs, signature.outputs),
      op.tiling_declarations, kernel_file(definition), kLaunchSymbol, stem_of(definition.op_type),
      join(arguments));
}

}  // namespace

std::string place_in(const HostOperator& op, const std::string& place) {
  const fs::path own = (op.folder / place).lexically_normal();
  const fs::path file = place.substr(0, place.rfind(':'));
  // The library's headers are compiled as if they lay beside the operator's own.
  const fs::path library = installation::share("ascend_oplib");
  const bool is_in_library = !fs::exists(op.folder / file) && fs::is_regular_file(library / file.filename());
  return display_path(is_in_library ? library / own.filename() : own);
}

std::string kernel_file(const Definition& definition) {
  return sformat("op_kernel/{}.cpp", stem_of(definition.op_type));
}

fs::path compile_host_side(const HostOperator& op, const Cache& cache) {
  std::vector<std::string> arguments{"-std=c++17", "-Iop_host", "-Iop_kernel"};
  FileSet files;
  for (const auto& [name, text] : op.sources) {
    const bool is_unit = name.ends_with(".cpp") || name.ends_with(".cc");
    if (is_unit && !name.starts_with("op_host/")) continue;
    if (is_unit) arguments.push_back(name);
    files[name] = text;
  }
  return compile_library(op, "op_host", files, arguments, cache);
}

fs::path compile_kernel(const HostOperator& op, const Signature& signature, const Cache& cache) {
  FileSet files = op.sources;
  std::erase_if(files, [](const auto& file) { return !file.first.starts_with("op_kernel/"); });
  if (!files.contains(kernel_file(op.definition))) {
    throw CheckError(Diagnostic{.rule = "ASC011",
                                .where = display_path(op.folder),
                                .what = sformat("the kernel of {} is missing", op.definition.op_type),
                                .fix = sformat("put it in {}", kernel_file(op.definition))});
  }
  files[kLauncherFile] = launcher(op, signature);
  // Kernels call ReduceSum<float>(...) without its namespace, which g++ takes only as C++20.
  // A trap unwinds through the kernel without running its destructors.
  return compile_library(op, "op_kernel", files,
                         {"-std=c++20", "-Iop_kernel", "-fno-exceptions", "-fno-rtti", kLauncherFile}, cache);
}

}  // namespace opsmith::ascend
