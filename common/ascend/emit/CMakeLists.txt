opsmith_module(ascend_emit USES ir templates)
opsmith_share(ascend_oplib ../oplib)
