opsmith_module(aie_review GLUE USES aie_plan)
