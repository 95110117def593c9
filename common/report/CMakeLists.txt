opsmith_module(report USES project reference scan)
