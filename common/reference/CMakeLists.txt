opsmith_module(reference USES golden graph)
# Inputs are drawn and results are judged element by element, millions at a time.
target_compile_options(reference PRIVATE -O2)
