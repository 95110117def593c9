opsmith_module(ascend_review USES base)
