#pragma once

namespace ascend_model {

/// Answers the request in `folder`, as ascend/host/protocol.h describes.
[[gnu::visibility("default")]] void serve(const char* folder);

}  // namespace ascend_model
