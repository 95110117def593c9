opsmith_module(ascend_emit USES ascend_host ir templates)
opsmith_share(ascend_oplib ../oplib)
