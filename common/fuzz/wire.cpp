#include "graph/io/wire.h"

#include "fuzz/targets.h"

namespace opsmith::fuzz {

void wire(std::string_view input) {
  graph::Draft draft;
  bool is_read = false;
  if (!is_accepted([&] { is_read = graph::read_wire_format({nullptr, input}, draft); }) || !is_read) return;
  onnx::ModelProto reference;
  if (reference.ParseFromString(input)) {
    require(reference.graph().node_size() == draft.graph().node_size() &&
                reference.graph().initializer_size() == draft.graph().initializer_size(),
            "we read what protobuf reads");
  }
  is_accepted([&] { return graph::finish(std::move(draft)); });
}

}  // namespace opsmith::fuzz
