opsmith_module(aie_plan USES base)
# The simulator spends its time in these.
opsmith_hot_files(-O2 locks.cpp operand.cpp pattern.cpp)
