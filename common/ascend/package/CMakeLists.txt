opsmith_module(ascend_package GLUE USES ascend_emit ascend_host templates)
