cmake_minimum_required(VERSION 4.4)
project(semscene VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Scene classification by look, objects and their relations")

# A project that fetches this one gets the client and core libraries.
include(CMakeDependentOption)
option(SEMSCENE_BUILD_CORE "Build the library that runs models" ON)
cmake_dependent_option(SEMSCENE_BUILD_PROGRAM "Build the semscene program and the built-in model"
                       ${PROJECT_IS_TOP_LEVEL} SEMSCENE_BUILD_CORE OFF)
cmake_dependent_option(SEMSCENE_BUILD_TESTS "Build the tests and benchmarks"
                       ${PROJECT_IS_TOP_LEVEL} SEMSCENE_BUILD_PROGRAM OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # Scanned sources are left out of a unity build.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
if(SEMSCENE_BUILD_PROGRAM)
  include(cmake/compiler_runtime.cmake)
endif()

add_subdirectory(proto)
add_subdirectory(base)
add_subdirectory(client)

if(SEMSCENE_BUILD_CORE)
  add_subdirectory(core)
endif()

if(SEMSCENE_BUILD_PROGRAM)
  add_subdirectory(trainer)
  add_subdirectory(report)
  add_subdirectory(server)
  add_subdirectory(models)
  add_subdirectory(cli)
endif()

if(SEMSCENE_BUILD_PROGRAM AND PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()

if(SEMSCENE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
