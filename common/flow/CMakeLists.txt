opsmith_module(flow FOLDERS author offload performance release verify ../target ../aie/target ../aie/target/run
  ../aie/target/estimate ../ascend/cost ../ascend/target
  USES ascend_emit ascend_host ascend_package ascend_review aie_build aie_emit aie_review aie_vitis board project report runtime)
