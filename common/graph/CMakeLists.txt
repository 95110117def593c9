opsmith_module(graph FOLDERS analysis io quark rewrite spec surgery USES base ort templates)
target_link_libraries(graph PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
