opsmith_module(aie_vitis USES base)
opsmith_share(vitis_driver.py ../../../scripts/vitis_driver.py)
