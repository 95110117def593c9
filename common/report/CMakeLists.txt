opsmith_module(report USES aie_cost reference scan)
