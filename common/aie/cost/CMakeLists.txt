opsmith_module(aie_cost USES aie_plan)
# The tuner plays hundreds of plans a second.
set_source_files_properties(timeline.cpp PROPERTIES COMPILE_OPTIONS -O2)
opsmith_share(devices figures)
