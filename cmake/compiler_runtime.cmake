# Copies the compiler's libstdc++ and libgcc_s, which are newer than Debian 12's, next to our
# programs. They stay shared libraries because gRPC, OpenCV and OpenVINO load them too.
#
# The directory is not OpenVINO's: that one is on the RPATH of users' programs, which must keep the
# libstdc++ of their own compiler.

set(SEMSCENE_COMPILER_RUNTIME lib/semscene/gcc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${SEMSCENE_COMPILER_RUNTIME})
# The linker's name leads to the compiler's own copy, where libstdc++.so.6 could find the system's.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so OUTPUT_VARIABLE runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(REAL_PATH ${runtime} runtime)
cmake_path(GET runtime PARENT_PATH runtime_directory)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded ${runtime_directory}/${library}
                          -o ${PROJECT_BINARY_DIR}/${SEMSCENE_COMPILER_RUNTIME}/${library}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
list(APPEND CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/${SEMSCENE_COMPILER_RUNTIME})
