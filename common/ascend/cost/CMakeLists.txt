opsmith_module(ascend_cost USES ascend_host report)
