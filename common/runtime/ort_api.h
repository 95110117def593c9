#pragma once
#include <onnxruntime_c_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/oldest_onnxruntime.h"

// How libopsmith_ops.so calls the ONNX Runtime that has loaded it. An older one has a shorter table of
// functions, so a call of a later function jumps to whatever follows the table. The C++ wrappers make such
// calls unasked, and so the library uses the C API alone, through this macro.

/// The function `name`. It does not compile if the oldest ONNX Runtime lacks it.
#define OPSMITH_ORT(name) ::opsmith::runtime::host_api::function<&OrtApi::name, offsetof(OrtApi, name)>()

namespace opsmith::runtime::host_api {

static_assert(kOldestApi == 17, "name the last function of that version below");
inline constexpr std::size_t kLastOffset =
    offsetof(OrtApi, SessionOptionsAppendExecutionProvider_OpenVINO_V2);

/// Set at registration.
inline const OrtApi* table = nullptr;

template <auto Member, std::size_t Offset>
auto function() {
  static_assert(Offset <= kLastOffset, "the oldest ONNX Runtime that a release runs in lacks this function");
  return table->*Member;
}

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Takes over `status`, and throws it as a Failure unless it is null.
inline void check(OrtStatus* status) {
  const std::unique_ptr<OrtStatus, void (*)(OrtStatus*)> owned(status, OPSMITH_ORT(ReleaseStatus));
  if (owned) throw Failure(OPSMITH_ORT(GetErrorMessage)(status));
}

/// Calls a function whose last parameter takes its result.
template <typename Result, typename Function, typename... Arguments>
Result get(Function function, Arguments... arguments) {
  Result result{};
  check(function(arguments..., &result));
  return result;
}

/// Calls one whose last two are a buffer and its length, and which gives the length if there is no buffer.
template <typename Element, typename Function, typename... Arguments>
std::vector<Element> get_list(Function function, Arguments... arguments) {
  auto length = get<std::size_t>(function, arguments..., nullptr);
  std::vector<Element> list(length);
  check(function(arguments..., list.data(), &length));
  return list;
}

/// The same for text, whose length counts a final NUL.
template <typename Function, typename... Arguments>
std::string get_text(Function function, Arguments... arguments) {
  const std::vector<char> letters = get_list<char>(function, arguments...);
  return {letters.begin(), letters.end() - 1};
}

}  // namespace opsmith::runtime::host_api
