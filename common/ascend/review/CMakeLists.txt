opsmith_module(ascend_review GLUE USES base)
