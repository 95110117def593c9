# `cmake --install` lays opsmith out in a conda environment that has scripts/runtime-packages.sh's packages.

# The build's library path names build/env. Each replacement is shorter, so it fits in place.
function(opsmith_install_binary target folder library_path)
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION ${folder})
  install(CODE "file(RPATH_SET FILE \"\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                     NEW_RPATH [[${library_path}]])")
endfunction()

opsmith_install_binary(opsmith bin "$ORIGIN/../lib")
opsmith_install_binary(opsmith-worker lib/opsmith "$ORIGIN/..")
opsmith_install_binary(keeper lib/opsmith "$ORIGIN/..")
opsmith_install_binary(tensor_expr lib/opsmith "$ORIGIN/..")
opsmith_install_binary(opsmith_ascend lib/opsmith "$ORIGIN/..")
opsmith_install_binary(opsmith-ascend lib/opsmith "$ORIGIN:$ORIGIN/..")
install(PROGRAMS $<TARGET_FILE:opsmith_ops> DESTINATION lib/opsmith)
install(DIRECTORY "${OPSMITH_LIBRARY_DIR}/" DESTINATION lib/opsmith FILES_MATCHING PATTERN *.py PATTERN *.specs)

install(FILES ../scaffold/completion/opsmith.bash DESTINATION share/bash-completion/completions RENAME opsmith)
install(FILES ../scaffold/completion/opsmith.zsh DESTINATION share/zsh/site-functions RENAME _opsmith)
