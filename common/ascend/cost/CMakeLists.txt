opsmith_module(ascend_cost GLUE USES ascend_host report)
