# A project of someone else's that uses semscene: installed, or with -DSEMSCENE_GIT=URL, fetched.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(SEMSCENE_GIT)
  include(FetchContent)
  FetchContent_Declare(semscene GIT_REPOSITORY ${SEMSCENE_GIT} GIT_TAG ${SEMSCENE_TAG})
  FetchContent_MakeAvailable(semscene)
else()
  find_package(semscene 0.1 REQUIRED COMPONENTS client core)
endif()

add_executable(remote remote.cpp)
target_link_libraries(remote PRIVATE semscene::client)

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE semscene::core)
