opsmith_module(ascend_host USES base)
add_dependencies(ascend_host_test opsmith-ascend)
