opsmith_module(flow GLUE FOLDERS author offload performance release verify USES target templates)
