opsmith_module(ascend_host USES base)
# The runner starts once for each call. With these apart it need not load the libraries that start processes.
set_source_files_properties(platform.cpp protocol.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
