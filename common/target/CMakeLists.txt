opsmith_module(target USES board project report)
# It reads every element of every case.
opsmith_hot_files(-O2 judge.cpp)
