opsmith_module(golden USES graph)
target_link_libraries(golden PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
