opsmith_module(flow USES ascend_emit ascend_host ascend_package ascend_review aie_build aie_emit aie_review aie_vitis board project report runtime)
