opsmith_module(report GLUE USES project reference scan)
