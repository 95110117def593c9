opsmith_module(aie_emit FOLDERS fusion USES ir templates)
