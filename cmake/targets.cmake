# How our own libraries and programs are declared.

set(SEMSCENE_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)

# Builds the current folder's sources, subfolders included, as semscene::<folder>.
#
# Headers are included as "<folder>/x.h". Each library gets an include root that holds a link to
# its folder and nothing else, so including a header of a library that is not linked is an error.
function(semscene_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "PUBLIC;PRIVATE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(target semscene_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_library(${target} STATIC ${sources})
  add_library(semscene::${folder} ALIAS ${target})

  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_compile_options(${target} PRIVATE ${SEMSCENE_WARNINGS})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

function(semscene_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  target_compile_options(${target} PRIVATE ${SEMSCENE_WARNINGS})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
endfunction()
