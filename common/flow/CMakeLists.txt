opsmith_module(flow USES aie_build aie_emit aie_review aie_vitis board project report runtime)
