find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
list(TRANSFORM protos REPLACE "[.]proto$" ".pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM protos REPLACE "[.]proto$" ".pb.h" OUTPUT_VARIABLE message_headers)
set(service_protos ${protos})
list(FILTER service_protos INCLUDE REGEX "service[.]proto$")
list(TRANSFORM service_protos REPLACE "[.]proto$" ".grpc.pb.cc" OUTPUT_VARIABLE stubs)

add_custom_command(
  OUTPUT ${messages} ${message_headers}
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${protos}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(
  OUTPUT ${stubs}
  COMMAND protobuf::protoc --grpc_out=${CMAKE_CURRENT_BINARY_DIR}
          --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${service_protos}
  DEPENDS ${service_protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_custom_target(semscene_generated DEPENDS ${messages} ${stubs})

# The messages, which know nothing of gRPC.
add_library(semscene_proto STATIC ${messages})
add_library(semscene::proto ALIAS semscene_proto)
target_include_directories(semscene_proto SYSTEM
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(semscene_proto PUBLIC protobuf::libprotobuf)

# The gRPC stubs and services.
add_library(semscene_rpc STATIC ${stubs})
add_library(semscene::rpc ALIAS semscene_rpc)
target_link_libraries(semscene_rpc PUBLIC semscene::proto PkgConfig::grpc)

add_dependencies(semscene_proto semscene_generated)

# Generated files reuse each other's static names, and gain nothing from -O3.
set_target_properties(semscene_proto PROPERTIES UNITY_BUILD OFF)
target_compile_options(semscene_proto PRIVATE -O1)
target_compile_options(semscene_rpc PRIVATE -O1)
