opsmith_module(aie_build USES aie_oplib aie_sim aie_tiler)
