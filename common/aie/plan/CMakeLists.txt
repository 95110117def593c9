opsmith_module(aie_plan USES base)
# The simulator spends its transfer time in these two.
set_source_files_properties(operand.cpp pattern.cpp PROPERTIES COMPILE_OPTIONS -O2)
