# Provides openvino::runtime, from Intel's wheel, which is downloaded once into the cache.

option(SEMSCENE_SYSTEM_OPENVINO "Use an installed OpenVINO in place of the pinned wheel" OFF)

# trainer/weights/published.cc keeps the network weights in the same place.
if(NOT "$ENV{SEMSCENE_CACHE}" STREQUAL "")
  set(cache "$ENV{SEMSCENE_CACHE}")
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(cache "$ENV{XDG_CACHE_HOME}/semscene")
else()
  set(cache "$ENV{HOME}/.cache/semscene")
endif()

if(SEMSCENE_SYSTEM_OPENVINO)
  find_package(OpenVINO REQUIRED COMPONENTS Runtime)
else()
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    message(FATAL_ERROR "The pinned OpenVINO is for x86-64. Install OpenVINO for "
                        "${CMAKE_SYSTEM_PROCESSOR} and configure with -DSEMSCENE_SYSTEM_OPENVINO=ON.")
  endif()
  set(requirement ${CMAKE_CURRENT_LIST_DIR}/openvino-requirement.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirement})
  file(READ ${requirement} pin)
  string(REGEX MATCH "==([0-9.]+)" pin "${pin}")
  set(unpacked ${cache}/openvino-${CMAKE_MATCH_1})

  file(LOCK ${unpacked}.lock)
  if(NOT EXISTS ${unpacked})
    message(STATUS "Downloading OpenVINO into ${unpacked}")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    set(partial ${unpacked}.partial)
    file(REMOVE_RECURSE ${partial})
    execute_process(
      COMMAND ${Python3_EXECUTABLE} -m pip download --quiet --require-hashes --no-deps
              --only-binary :all: --python-version 3.11 --platform manylinux_2_28_x86_64
              --requirement ${requirement} --dest ${partial}
      COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB wheel ${partial}/*.whl)
    # Without libtbbbind, which would reset the thread's CPU affinity twice in every inference.
    file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${partial}
         PATTERNS "*.dist-info" openvino/include "*/libopenvino.so.*" "*/libtbb.so.*"
                  "*/libopenvino_intel_cpu_plugin.so" "*/libopenvino_onnx_frontend.so.*")
    file(REMOVE ${wheel})
    file(RENAME ${partial} ${unpacked})
  endif()
  file(LOCK ${unpacked}.lock RELEASE)

  set(SEMSCENE_OPENVINO_DIR ${unpacked})
  semscene_import_openvino(${unpacked}/openvino/libs)
  target_include_directories(openvino::runtime INTERFACE ${unpacked}/openvino/include)
endif()
