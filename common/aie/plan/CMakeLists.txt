opsmith_module(aie_plan USES base)
# The simulator spends its time in these.
set_source_files_properties(locks.cpp operand.cpp pattern.cpp PROPERTIES COMPILE_OPTIONS -O2)
