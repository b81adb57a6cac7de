find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(semscene_test_support STATIC ${support_sources})
target_include_directories(semscene_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(semscene_test_support PRIVATE ${SEMSCENE_WARNINGS} -O1)
target_compile_definitions(semscene_test_support PRIVATE SEMSCENE_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(semscene_test_support PUBLIC semscene::core GTest::gmock)

# Builds the C++ tests in a folder, and below it, as semscene-test-<folder>.
function(semscene_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  if(NOT sources)
    return()
  endif()
  set(target semscene-test-${folder})
  semscene_program(${target} SOURCES ${sources}
                   LIBRARIES semscene_test_support GTest::gmock_main ${ARGN})
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(${target} semscene_outdoor_model)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 LABELS ${folder})
endfunction()

semscene_tests(base)
semscene_tests(core semscene::trainer PkgConfig::hwy)
semscene_tests(image JPEG::JPEG)
semscene_tests(data semscene::trainer PkgConfig::spng)
semscene_tests(trainer semscene::trainer plain::svm)
semscene_tests(report semscene::report nlohmann_json::nlohmann_json)
semscene_tests(server semscene::server semscene::client)
semscene_tests(client semscene::client semscene::server)

# Writes generated photos for the Python tests.
semscene_program(semscene-pictures SOURCES pictures_tool.cc LIBRARIES semscene_test_support)

# Shows the Python tests the pixels and the memory of a decode.
semscene_program(semscene-decode SOURCES image/decode_tool.cc LIBRARIES semscene::core)

add_subdirectory(fuzz)

# These drive the built program from outside, as its users do. Each file is one test to ctest.
file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(test IN LISTS python_tests)
  add_test(NAME ${test} COMMAND ${PROJECT_SOURCE_DIR}/scripts/pytest
                                ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT SEMSCENE_BUILD=${PROJECT_BINARY_DIR}
                                          TIMEOUT 900)
endforeach()
