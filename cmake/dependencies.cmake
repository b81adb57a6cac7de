# Finds the libraries that we build on. scripts/packages.txt names their Debian packages.

include(${CMAKE_CURRENT_LIST_DIR}/library_dependencies.cmake)

if(SEMSCENE_BUILD_CORE)
  semscene_find_for_core()
  include(${CMAKE_CURRENT_LIST_DIR}/openvino.cmake)
endif()

if(SEMSCENE_BUILD_PROGRAM)
  find_package(spdlog REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(Eigen3 REQUIRED NO_MODULE)
  find_package(CURL REQUIRED)
  find_package(Boost 1.81 CONFIG REQUIRED)
  pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
  pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
  semscene_find_plain(plain::svm HEADER libsvm/svm.h LIBRARIES svm)
  semscene_find_plain(plain::csv HEADER csv.h LIBRARIES csv)
endif()
