// libopsmith_ops.so: runs a model's custom nodes inside any ONNX Runtime, on the simulator.

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <set>
#include <thread>

#include "aie/sim/simulator.h"
#include "base/json.h"
#include "base/text.h"
#include "base/write_failure.h"
#include "runtime/catalog.h"
#include "runtime/ort_api.h"

#ifdef ORT_CXX_API_THROW
#error "ONNX Runtime's C++ wrappers call functions that older versions lack: see ort_api.h"
#endif

namespace opsmith::runtime {
namespace {

using host_api::check;
using host_api::get;
using host_api::get_list;
using host_api::get_text;

using TypeAndShape = std::unique_ptr<OrtTensorTypeAndShapeInfo, void (*)(OrtTensorTypeAndShapeInfo*)>;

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
    return OPSMITH_ORT(CreateStatus)(ORT_FAIL, error.what());
  }
}

template <typename T>
T read_attribute(const OrtKernelInfo* node, const char* name) {
  if constexpr (std::is_same_v<T, std::int64_t>) {
    return get<T>(OPSMITH_ORT(KernelInfoGetAttribute_int64), node, name);
  } else if constexpr (std::is_same_v<T, double>) {
    return get<float>(OPSMITH_ORT(KernelInfoGetAttribute_float), node, name);
  } else if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
    return get_list<std::int64_t>(OPSMITH_ORT(KernelInfoGetAttributeArray_int64), node, name);
  } else if constexpr (std::is_same_v<T, std::vector<double>>) {
    const std::vector<float> values =
        get_list<float>(OPSMITH_ORT(KernelInfoGetAttributeArray_float), node, name);
    return {values.begin(), values.end()};
  } else {
    return get_text(OPSMITH_ORT(KernelInfoGetAttribute_string), node, name);
  }
}

/// ONNX Runtime cannot list a node's attributes, only look them up.
bool has_attributes(const OrtKernelInfo* node, const aie::Instance& instance) {
  try {
    return std::ranges::all_of(instance.attributes, [&](const auto& attribute) {
      const auto equals = [&]<typename T>(const T& value) {
        return read_attribute<T>(node, attribute.first.c_str()) == value;
      };
      return std::visit(equals, attribute.second);
    });
  } catch (const host_api::Failure&) {
    return false;
  }
}

/// The session's own threads: a second pool would fight them for the cores.
aie::ThreadPool threads_of(const OrtKernelContext* context) {
  return [context](const std::function<void()>& work) {
    const auto call = [](void* function, std::size_t /*index*/) {
      (*static_cast<std::function<void()>*>(function))();
    };
    const unsigned threads =
        std::clamp<unsigned>(std::thread::hardware_concurrency(), 1, aie::Team::kMaxMembers);
    check(OPSMITH_ORT(KernelContext_ParallelFor)(context, call, threads, 0,
                                                 const_cast<std::function<void()>*>(&work)));
  };
}

TensorType type_of(const OrtValue* value) {
  const TypeAndShape info(get<OrtTensorTypeAndShapeInfo*>(OPSMITH_ORT(GetTensorTypeAndShape), value),
                          OPSMITH_ORT(ReleaseTensorTypeAndShapeInfo));
  Shape shape(get<std::size_t>(OPSMITH_ORT(GetDimensionsCount), info.get()));
  check(OPSMITH_ORT(GetDimensions)(info.get(), shape.data(), shape.size()));
  const auto element = get<ONNXTensorElementDataType>(OPSMITH_ORT(GetTensorElementType), info.get());
  return {dtype_from_onnx(element).value(), shape};
}

std::span<std::byte> bytes_of(const OrtValue* value, const TensorType& type) {
  // The function for constant values came later.
  void* data = get<void*>(OPSMITH_ORT(GetTensorMutableData), const_cast<OrtValue*>(value));
  return {static_cast<std::byte*>(data), static_cast<std::size_t>(byte_count(type))};
}

/// One custom node of a session.
class SimulatedNode {
 public:
  SimulatedNode(std::string type, Settings settings, std::vector<const CatalogEntry*> candidates)
      : type_(std::move(type)), settings_(std::move(settings)), candidates_(std::move(candidates)) {}

  OrtStatus* run(OrtKernelContext* context) {
    return as_status([&] {
      // One simulator serves every session of the process; a node uses all the threads anyway.
      static std::mutex mutex;
      static auto* const simulator = new aie::Simulator;
      const std::scoped_lock lock(mutex);
      try {
        record(compute(context, *simulator));
      } catch (const Error& error) {
        record(error.diagnostics());
        throw;
      }
    });
  }

 private:
  Diagnostics compute(OrtKernelContext* context, aie::Simulator& simulator) {
    std::vector<TensorType> types;
    aie::NodeTensors tensors;
    const auto count = get<std::size_t>(OPSMITH_ORT(KernelContext_GetInputCount), context);
    for (std::size_t index = 0; index < count; ++index) {
      const auto* input = get<const OrtValue*>(OPSMITH_ORT(KernelContext_GetInput), context, index);
      types.push_back(type_of(input));
      tensors.inputs.emplace_back(bytes_of(input, types.back()));
    }
    if (!program_ || program_->plan.instance.inputs != types) program_ = load_program(entry_for(types));

    const TensorType& result = program_->plan.instance.output;
    tensors.output = bytes_of(get<OrtValue*>(OPSMITH_ORT(KernelContext_GetOutput), context, 0,
                                             result.shape.data(), result.shape.size()),
                              result);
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

/// A list's elements, or a text's letters with or without a final NUL, as the version has it.
template <typename Element>
std::vector<Element> declared(const OrtShapeInferContext* node, const char* name, OrtOpAttrType type) {
  const auto* attribute = get<const OrtOpAttr*>(OPSMITH_ORT(ShapeInferContext_GetAttribute), node, name);
  // More than any shape or dtype takes.
  std::vector<Element> elements(256);
  const auto bytes = get<std::size_t>(OPSMITH_ORT(ReadOpAttr), attribute, type, elements.data(),
                                      elements.size() * sizeof(Element));
  elements.resize(bytes / sizeof(Element));
  return elements;
}

void infer_output(const OrtShapeInferContext* node) {
  const auto shape = declared<std::int64_t>(node, "shape", ORT_OP_ATTR_INTS);
  std::vector<char> name = declared<char>(node, "data_type", ORT_OP_ATTR_STRING);
  std::erase(name, '\0');
  const DType dtype = parse_dtype({name.data(), name.size()}).value();
  const TypeAndShape info(get<OrtTensorTypeAndShapeInfo*>(OPSMITH_ORT(CreateTensorTypeAndShapeInfo)),
                          OPSMITH_ORT(ReleaseTensorTypeAndShapeInfo));
  std::vector<const char*> no_symbols(shape.size(), "");
  check(OPSMITH_ORT(SetTensorElementType)(info.get(), static_cast<ONNXTensorElementDataType>(dtype)));
  check(OPSMITH_ORT(SetDimensions)(info.get(), shape.data(), shape.size()));
  check(OPSMITH_ORT(SetSymbolicDimensions)(info.get(), no_symbols.data(), no_symbols.size()));
  check(OPSMITH_ORT(ShapeInferContext_SetOutputTypeShape)(node, 0, info.get()));
}

class SimulatedOp : public OrtCustomOp {
 public:
  SimulatedOp(std::string type, std::vector<CatalogEntry> entries, Settings settings)
      : OrtCustomOp{}, type_(std::move(type)), entries_(std::move(entries)), settings_(std::move(settings)) {
    std::ranges::stable_sort(entries_, std::greater{},
                             [](const auto& entry) { return entry.instance.attributes.size(); });
    version = kOldestApi;
    GetName = [](const OrtCustomOp* op) { return self(op).type_.c_str() + self(op).type_.rfind('.') + 1; };
    GetExecutionProviderType = [](const OrtCustomOp*) -> const char* { return nullptr; };
    GetStartVersion = [](const OrtCustomOp*) { return 1; };
    GetEndVersion = [](const OrtCustomOp*) { return std::numeric_limits<int>::max(); };

    // Any number of inputs of any types, and one output whose type the node's attributes give.
    GetInputTypeCount = GetOutputTypeCount = [](const OrtCustomOp*) -> std::size_t { return 1; };
    GetInputType = [](const OrtCustomOp*, std::size_t) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED; };
    GetOutputType = [](const OrtCustomOp* op, std::size_t) { return self(op).output_type(); };
    GetInputCharacteristic =
        GetOutputCharacteristic = [](const OrtCustomOp*, std::size_t) { return INPUT_OUTPUT_VARIADIC; };
    GetVariadicInputMinArity = GetVariadicOutputMinArity = [](const OrtCustomOp*) { return 1; };
    GetVariadicInputHomogeneity = GetVariadicOutputHomogeneity = [](const OrtCustomOp*) { return 0; };
    GetInputMemoryType = [](const OrtCustomOp*, std::size_t) { return OrtMemTypeDefault; };
    InferOutputShapeFn = [](const OrtCustomOp*, OrtShapeInferContext* node) {
      return as_status([&] { infer_output(node); });
    };

    CreateKernelV2 = [](const OrtCustomOp* op, const OrtApi*, const OrtKernelInfo* info, void** node) {
      return as_status([&] { *node = new SimulatedNode(self(op).node_for(info)); });
    };
    KernelComputeV2 = [](void* node, OrtKernelContext* context) {
      return static_cast<SimulatedNode*>(node)->run(context);
    };
    KernelDestroy = [](void* node) { delete static_cast<SimulatedNode*>(node); };
  }

  [[nodiscard]] std::string domain() const { return type_.substr(0, type_.rfind('.')); }

 private:
  static const SimulatedOp& self(const OrtCustomOp* op) { return *static_cast<const SimulatedOp*>(op); }

  /// That of all instances, if they agree. Older versions ignore the type that infer_output sets, and give an
  /// output of undefined type that of an input.
  [[nodiscard]] ONNXTensorElementDataType output_type() const {
    std::set<DType> dtypes;
    for (const CatalogEntry& entry : entries_) dtypes.insert(entry.instance.output.dtype);
    return dtypes.size() == 1 ? static_cast<ONNXTensorElementDataType>(*dtypes.begin())
                              : ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  }

  [[nodiscard]] SimulatedNode node_for(const OrtKernelInfo* info) const {
    std::vector<const CatalogEntry*> candidates;
    for (const CatalogEntry& entry : entries_) {
      if (has_attributes(info, entry.instance)) candidates.push_back(&entry);
    }
    Settings settings = settings_;
    settings.options.dump_folder +=
        "/" + to_identifier(get_text(OPSMITH_ORT(KernelInfo_GetOutputName), info, 0));
    return {type_, settings, candidates};
  }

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

void register_operators(OrtSessionOptions* session) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    throw std::runtime_error("libopsmith_ops.so needs an x86-64-v3 processor (AVX2 and FMA)");
  }
  const auto entry = [&](const char* key, const std::string& otherwise = "") {
    const bool is_set = get<int>(OPSMITH_ORT(HasSessionConfigEntry), session, key) != 0;
    return is_set ? get_text(OPSMITH_ORT(GetSessionConfigEntry), session, key) : otherwise;
  };
  Settings settings{.findings_file = entry(kFindingsEntry)};
  if (const std::string file = entry(kOptionsEntry); !file.empty())
    settings.options = parse_json(read_file(file));
  settings.options.counts_file = entry(kCountsEntry);

  // ONNX Runtime borrows operators and domains for as long as any session lives, so they are never freed.
  std::map<std::string, OrtCustomOpDomain*> domains;
  for (const auto& [type, entries] : read_catalog(entry(kCatalogEntry, kOwnFolder))) {
    const auto* op = new SimulatedOp(type, entries, settings);
    OrtCustomOpDomain*& domain = domains[op->domain()];
    if (domain == nullptr)
      domain = get<OrtCustomOpDomain*>(OPSMITH_ORT(CreateCustomOpDomain), op->domain().c_str());
    check(OPSMITH_ORT(CustomOpDomain_Add)(domain, op));
  }
  for (const auto& [name, domain] : domains) check(OPSMITH_ORT(AddCustomOpDomain)(session, domain));
}

}  // namespace
}  // namespace opsmith::runtime

extern "C" [[gnu::visibility("default")]] OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                                       const OrtApiBase* base) {
  using namespace opsmith::runtime;
  host_api::table = base->GetApi(kOldestApi);
  if (host_api::table != nullptr) return as_status([&] { register_operators(options); });
  const std::string refusal =
      opsmith::sformat("libopsmith_ops.so needs ONNX Runtime 1.{} or later", kOldestApi);
  return base->GetApi(1)->CreateStatus(ORT_FAIL, refusal.c_str());
}
