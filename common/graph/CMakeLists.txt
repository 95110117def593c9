opsmith_module(graph USES base ort)
target_link_libraries(graph PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
