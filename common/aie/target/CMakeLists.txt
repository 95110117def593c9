opsmith_module(aie_target FOLDERS estimate run USES aie_build aie_cost aie_emit aie_review aie_vitis runtime target)
