opsmith_module(ascend_cost USES ascend_host report)
opsmith_share(ascend_devices figures)
