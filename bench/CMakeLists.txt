find_package(benchmark REQUIRED)
semscene_program(semscene-stages SOURCES stages.cc LIBRARIES semscene::core benchmark::benchmark)
add_dependencies(semscene-stages semscene_outdoor_model)
semscene_program(semscene-full-scan SOURCES full_scan.cc LIBRARIES semscene::trainer)
