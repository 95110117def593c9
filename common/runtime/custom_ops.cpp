// libopsmith_ops.so: runs a model's custom nodes inside any ONNX Runtime, on the simulator.

#define ORT_API_MANUAL_INIT
#include <dlfcn.h>
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "aie/sim/simulator.h"
#include "base/json.h"
#include "base/text.h"
#include "base/write_failure.h"
#include "runtime/catalog.h"

namespace opsmith::runtime {
namespace {

/// ONNX Runtime 1.17, the first that lends its threads to a custom operator.
constexpr std::uint32_t kOldestApi = 17;

/// What one registration asked for.
struct Settings {
  aie::SimOptions options;
  std::string findings_file;
};

template <typename Action>
OrtStatus* as_status(Action action) {
  try {
    action();
    return nullptr;
  } catch (const std::exception& error) {
    return Ort::GetApi().CreateStatus(ORT_FAIL, error.what());
  }
}

template <typename T>
T read_attribute(Ort::ConstKernelInfo node, const char* name) {
  if constexpr (std::is_same_v<T, double>) {
    return node.GetAttribute<float>(name);
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    const std::vector<float> values = node.GetAttributes<float>(name);
    return {values.begin(), values.end()};
  } else if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
    return node.GetAttributes<std::int64_t>(name);
  } else {
    return node.GetAttribute<T>(name);
  }
}

/// ONNX Runtime cannot list a node's attributes, only look them up.
bool has_attributes(Ort::ConstKernelInfo node, const aie::Instance& instance) {
  try {
    return std::ranges::all_of(instance.attributes, [&](const auto& attribute) {
      const auto equals = [&]<typename T>(const T& value) {
        return read_attribute<T>(node, attribute.first.c_str()) == value;
      };
      return std::visit(equals, attribute.second);
    });
  } catch (const Ort::Exception&) {
    return false;
  }
}

/// The session's own threads: a second pool would fight them for the cores.
aie::ThreadPool threads_of(const Ort::KernelContext& context) {
  return [&context](const std::function<void()>& work) {
    const auto call = [](void* function, std::size_t /*index*/) {
      (*static_cast<std::function<void()>*>(function))();
    };
    const unsigned threads =
        std::clamp<unsigned>(std::thread::hardware_concurrency(), 1, aie::Team::kMaxMembers);
    context.ParallelFor(call, threads, 0, const_cast<std::function<void()>*>(&work));
  };
}

/// One custom node of a session.
class SimulatedNode {
 public:
  SimulatedNode(std::string type, Settings settings, std::vector<const CatalogEntry*> candidates)
      : type_(std::move(type)), settings_(std::move(settings)), candidates_(std::move(candidates)) {}

  OrtStatus* ComputeV2(OrtKernelContext* context) {
    return as_status([&] {
      // One simulator serves every session of the process; a node uses all the threads anyway.
      static std::mutex mutex;
      static auto* const simulator = new aie::Simulator;
      const std::scoped_lock lock(mutex);
      try {
        record(compute(Ort::KernelContext(context), *simulator));
      } catch (const Error& error) {
        record(error.diagnostics());
        throw;
      }
    });
  }

 private:
  Diagnostics compute(const Ort::KernelContext& context, aie::Simulator& simulator) {
    std::vector<TensorType> types;
    aie::NodeTensors tensors;
    for (std::size_t index = 0; index < context.GetInputCount(); ++index) {
      const Ort::ConstValue input = context.GetInput(index);
      const Ort::TensorTypeAndShapeInfo info = input.GetTensorTypeAndShapeInfo();
      types.push_back({dtype_from_onnx(info.GetElementType()).value(), info.GetShape()});
      tensors.inputs.emplace_back(static_cast<const std::byte*>(input.GetTensorRawData()),
                                  byte_count(types.back()));
    }
    if (!program_ || program_->plan.instance.inputs != types) program_ = load_program(entry_for(types));

    const TensorType& result = program_->plan.instance.output;
    void* output = context.GetOutput(0, result.shape).GetTensorMutableRawData();
    tensors.output = std::span(static_cast<std::byte*>(output), byte_count(result));
    return simulator.run(*program_, tensors, settings_.options, threads_of(context));
  }

  [[nodiscard]] const CatalogEntry& entry_for(const std::vector<TensorType>& types) const {
    for (const CatalogEntry* entry : candidates_) {
      if (entry->instance.inputs == types) return *entry;
    }
    std::vector<std::string> names;
    for (const TensorType& type : types) names.push_back(to_text(type));
    throw InputError(
        {.rule = "SIM006",
         .where = type_,
         .what = sformat("this library has no plan for inputs {} with this node's attributes", join(names)),
         .fix = "use the library that was released with this model, or release the model again"});
  }

  void record(const Diagnostics& diagnostics) const {
    if (settings_.findings_file.empty() || diagnostics.empty()) return;
    const nlohmann::json finding{{"type", type_}, {"diagnostics", diagnostics}};
    append_file(settings_.findings_file, json_line(finding));
  }

  std::string type_;
  Settings settings_;
  /// The instances that have this node's attributes, the most particular first.
  std::vector<const CatalogEntry*> candidates_;
  std::optional<aie::Program> program_;
};

class SimulatedOp : public Ort::CustomOpBase<SimulatedOp, SimulatedNode, true> {
 public:
  SimulatedOp(std::string type, std::vector<CatalogEntry> entries, Settings settings)
      : type_(std::move(type)), entries_(std::move(entries)), settings_(std::move(settings)) {
    version = kOldestApi;
    std::ranges::stable_sort(entries_, std::greater{},
                             [](const auto& entry) { return entry.instance.attributes.size(); });
  }

  [[nodiscard]] std::string domain() const { return type_.substr(0, type_.rfind('.')); }
  [[nodiscard]] const char* GetName() const { return type_.c_str() + type_.rfind('.') + 1; }

  // Any number of inputs of any types, and one output whose type the node's attributes give.
  static std::size_t GetInputTypeCount() { return 1; }
  static std::size_t GetOutputTypeCount() { return 1; }
  static auto GetInputType(std::size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED; }
  static auto GetOutputType(std::size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED; }
  static auto GetInputCharacteristic(std::size_t /*index*/) { return INPUT_OUTPUT_VARIADIC; }
  static auto GetOutputCharacteristic(std::size_t /*index*/) { return INPUT_OUTPUT_VARIADIC; }
  static bool GetVariadicInputHomogeneity() { return false; }
  static bool GetVariadicOutputHomogeneity() { return false; }

  static Ort::Status InferOutputShape(Ort::ShapeInferContext& node) {
    const Shape shape = node.GetAttrInts("shape");
    const DType dtype = parse_dtype(node.GetAttrString("data_type")).value();
    return node.SetOutputShape(0, {shape.begin(), shape.end()},
                               static_cast<ONNXTensorElementDataType>(dtype));
  }

  OrtStatus* CreateKernelV2(const OrtApi& /*api*/, const OrtKernelInfo* info, void** kernel) const {
    return as_status([&] {
      std::vector<const CatalogEntry*> candidates;
      for (const CatalogEntry& entry : entries_) {
        if (has_attributes(Ort::ConstKernelInfo(info), entry.instance)) candidates.push_back(&entry);
      }
      Settings settings = settings_;
      settings.options.dump_folder += "/" + to_identifier(Ort::ConstKernelInfo(info).GetOutputName(0));
      *kernel = new SimulatedNode(type_, settings, candidates);
    });
  }

 private:
  std::string type_;
  std::vector<CatalogEntry> entries_;
  Settings settings_;
};

fs::path own_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  return fs::absolute(library.dli_fname).parent_path();
}

/// Found when the library is loaded: its path may be relative, and the program may change folder later.
const fs::path kOwnFolder = own_folder();

void register_operators(Ort::UnownedSessionOptions session) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    throw std::runtime_error("libopsmith_ops.so needs an x86-64-v3 processor (AVX2 and FMA)");
  }
  Settings settings{.findings_file = session.GetConfigEntryOrDefault(kFindingsEntry, "")};
  if (session.HasConfigEntry(kOptionsEntry)) {
    settings.options = nlohmann::json::parse(read_file(session.GetConfigEntry(kOptionsEntry)));
  }
  settings.options.counts_file = session.GetConfigEntryOrDefault(kCountsEntry, "");

  // ONNX Runtime borrows operators and domains for as long as any session lives, so they are never freed.
  std::map<std::string, Ort::CustomOpDomain*> domains;
  for (const auto& [type, entries] :
       read_catalog(session.GetConfigEntryOrDefault(kCatalogEntry, kOwnFolder))) {
    const auto* op = new SimulatedOp(type, entries, settings);
    Ort::CustomOpDomain*& domain = domains[op->domain()];
    if (domain == nullptr) domain = new Ort::CustomOpDomain(op->domain().c_str());
    domain->Add(op);
  }
  for (const auto& [name, domain] : domains) session.Add(*domain);
}

}  // namespace
}  // namespace opsmith::runtime

extern "C" [[gnu::visibility("default")]] OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                                       const OrtApiBase* base) {
  using namespace opsmith::runtime;
  const OrtApi* api = base->GetApi(kOldestApi);
  if (api == nullptr)
    return base->GetApi(1)->CreateStatus(ORT_FAIL, "libopsmith_ops.so needs ONNX Runtime 1.17 or later");
  Ort::InitApi(api);
  return as_status([&] { register_operators(Ort::UnownedSessionOptions(options)); });
}
