opsmith_module(templates USES base)
