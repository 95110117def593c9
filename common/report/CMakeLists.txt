opsmith_module(report USES reference)
