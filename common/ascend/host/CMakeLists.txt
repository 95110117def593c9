opsmith_module(ascend_host USES base)
