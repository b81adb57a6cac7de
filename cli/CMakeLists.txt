file(GLOB sources CONFIGURE_DEPENDS *.cc)
semscene_program(
  semscene
  SOURCES ${sources}
  LIBRARIES semscene::client semscene::report semscene::server semscene::trainer CLI11::CLI11
            spdlog::spdlog)
target_include_directories(semscene PRIVATE ${PROJECT_SOURCE_DIR})
# Flags and printing gain nothing from optimisation, and CLI11 takes long to optimise.
target_compile_options(semscene PRIVATE -O0)
add_dependencies(semscene semscene_outdoor_model)
file(CREATE_LINK bin/semscene ${PROJECT_BINARY_DIR}/semscene SYMBOLIC)
