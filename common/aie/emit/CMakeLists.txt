opsmith_module(aie_emit GLUE FOLDERS fusion USES ir templates)
