opsmith_module(flow USES aie_build aie_emit aie_review project report runtime)
