opsmith_module(ir USES graph)
