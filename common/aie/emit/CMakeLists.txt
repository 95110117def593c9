opsmith_module(aie_emit USES ir templates)
