opsmith_module(ascend_target GLUE USES ascend_cost ascend_emit ascend_host ascend_package ascend_review flow runtime)
