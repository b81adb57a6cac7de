# Finds what the client and core libraries build on. This file is installed with them.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR
          "semscene requires GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
          "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to GCC 16's g++ and "
          "configure again with --fresh.")
endif()

find_package(Threads REQUIRED)
find_package(Protobuf MODULE REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(grpc REQUIRED IMPORTED_TARGET grpc++)
# Abseil lists libatomic but uses nothing of it. Debian has none on the search path, so the copy
# found would be the one beside a CMake from conda-forge, with that whole prefix on the RPATH.
get_target_property(grpc_libraries PkgConfig::grpc INTERFACE_LINK_LIBRARIES)
list(FILTER grpc_libraries EXCLUDE REGEX "(^|/lib)atomic([.]so)?$")
set_property(TARGET PkgConfig::grpc PROPERTY INTERFACE_LINK_LIBRARIES ${grpc_libraries})
# Debian's Abseil, which gRPC's headers include, includes <ciso646>, which has a #warning.
target_compile_options(PkgConfig::grpc INTERFACE -Wno-cpp)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# Defines `target` for a package that has neither a CMake config nor a pkg-config file.
function(semscene_find_plain target)
  if(TARGET ${target})
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;UNDER" LIBRARIES)
  string(MAKE_C_IDENTIFIER ${target} name)
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_UNDER} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS arg_LIBRARIES)
    find_library(${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${library}_LIBRARY})
  endforeach()
endfunction()

semscene_find_plain(plain::utf8 HEADER utf8/cpp17.h UNDER utf8cpp)

# All that the core library adds, but for OpenVINO.
macro(semscene_find_for_core)
  find_package(JPEG REQUIRED)
  find_package(TIFF REQUIRED)
  pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
  pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
  pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
  pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
  pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
  pkg_check_modules(heif_codecs REQUIRED IMPORTED_TARGET libde265 dav1d)
  pkg_check_modules(jxl REQUIRED IMPORTED_TARGET libjxl)
  pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
  find_package(pugixml REQUIRED)
  # LibRaw's pkg-config file would compile all of core with -fopenmp.
  semscene_find_plain(plain::raw HEADER libraw/libraw.h LIBRARIES raw_r)
  semscene_find_plain(plain::gif HEADER gif_lib.h LIBRARIES gif)
  semscene_find_plain(plain::opencv HEADER opencv2/imgproc.hpp UNDER opencv4
                      LIBRARIES opencv_imgproc opencv_core)
endmacro()

# Defines openvino::runtime for the wheel's libraries in `folder`.
function(semscene_import_openvino folder)
  file(GLOB runtime ${folder}/libopenvino.so.*)
  add_library(openvino::runtime SHARED IMPORTED)
  set_target_properties(openvino::runtime PROPERTIES IMPORTED_LOCATION ${runtime})
  # RPATH, unlike RUNPATH, also covers OpenCV's need for TBB: OpenVINO's newer copy must win.
  target_link_options(openvino::runtime INTERFACE LINKER:--disable-new-dtags)
endfunction()
