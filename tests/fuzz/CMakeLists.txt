# Feeds seeded changes of valid files to our parsers.
semscene_program(semscene-fuzz SOURCES targets.cc seeded_main.cc LIBRARIES semscene::trainer)
target_include_directories(semscene-fuzz PRIVATE ..)

# The same under libFuzzer, for scripts/fuzz. Only the parsers are compiled again, by Clang with
# sanitizers; the rest comes from the libraries as they are.
set(patterns base/text.cc core/description/mask.cc core/image/*.cc core/kernel/*.cc
             core/model/model*.cc trainer/data/*.cc trainer/weights/safetensors.cc)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${patterns})
semscene_program(semscene-libfuzzer SOURCES targets.cc libfuzzer_main.cc ${parsers}
                 LIBRARIES semscene::trainer Eigen3::Eigen plain::opencv plain::utf8)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_include_directories(semscene-libfuzzer PRIVATE ..)
target_compile_options(semscene-libfuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -w
                                                  -fclang-abi-compat=17)
# Clang and GCC mangle one of libfmt's names differently.
target_compile_definitions(semscene-libfuzzer PRIVATE FMT_HEADER_ONLY)
target_link_options(semscene-libfuzzer PRIVATE ${sanitizers})
set_target_properties(semscene-libfuzzer PROPERTIES
  EXCLUDE_FROM_ALL ON
  EXPORT_COMPILE_COMMANDS OFF
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 20
  CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang
  CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang)
