opsmith_module(aie_review USES aie_plan)
