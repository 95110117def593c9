opsmith_module(flow FOLDERS author offload performance release verify USES target templates)
