#pragma once
#include <ATen/ATen.h>

#include <map>
#include <string>
#include <tuple>

// Registers operators, and gives torch/__init__.py two C functions to call them with.
namespace torch {

using Tensors = std::vector<at::Tensor>;

inline Tensors listed(const at::Tensor& tensor) {
  return {tensor};
}
template <typename... Each>
Tensors listed(const std::tuple<Each...>& tensors) {
  return std::apply([](const Each&... each) { return Tensors{each...}; }, tensors);
}

struct Library {
  void def(const std::string& schema) { schemas[schema.substr(0, schema.find('('))] = schema; }

  template <typename Result, typename... Inputs>
  void impl(const std::string& name, Result (*function)(Inputs...)) {
    functions[name] = [function](const Tensors& inputs) {
      auto next = inputs.begin();
      return listed(std::apply(function, std::tuple<Inputs...>{static_cast<Inputs>(*next++)...}));
    };
  }

  std::map<std::string, std::string> schemas;
  std::map<std::string, std::function<Tensors(const Tensors&)>> functions;
};

inline Library library;
inline Tensors operands;

}  // namespace torch

extern "C" void push_input(int type, int rank, const int64_t* shape, const void* data) {
  torch::operands.push_back(at::stand_in_tensor({shape, shape + rank}, at::ScalarType(type), data));
}

/// Returns the error, or null.
extern "C" const char* call(const char* name,
                            void (*take)(int type, int rank, const int64_t* shape, void* data)) {
  static std::string error;
  torch::Tensors inputs;
  inputs.swap(torch::operands);
  try {
    TORCH_CHECK(torch::library.schemas.count(name) > 0, "no schema");
    for (const at::Tensor& output : torch::library.functions.at(name)(inputs))
      take(static_cast<int>(output.type), static_cast<int>(output.shape.size()), output.shape.data(),
           output.data);
  } catch (const std::exception& thrown) {
    error = thrown.what();
    return error.c_str();
  }
  return nullptr;
}

#define TORCH_FN(function) &function
#define STAND_IN_BLOCK(name, m)                                \
  static void name(torch::Library&);                           \
  static const bool name##_ran = (name(torch::library), true); \
  void name(torch::Library& m)
#define TORCH_LIBRARY_FRAGMENT(space, m) STAND_IN_BLOCK(define_##space, m)
#define TORCH_LIBRARY_IMPL(space, key, m) STAND_IN_BLOCK(implement_##space##key, m)
