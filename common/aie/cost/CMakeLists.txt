opsmith_module(aie_cost USES aie_plan)
# The tuner plays hundreds of plans a second.
opsmith_hot_files(-O2 timeline.cpp)
opsmith_share(devices figures)
