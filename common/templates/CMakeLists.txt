opsmith_module(templates GLUE USES base)
