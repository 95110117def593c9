opsmith_module(flow USES aie_build aie_emit project report runtime)
