# What `cmake --install` lays out. Every path in it is relative, so the tree can be moved.
#
# The program looks for its model at ../share/semscene, which is why these folders are fixed.

set(private_libraries lib/semscene)
set(package_dir lib/cmake/semscene)

# The "runtime" component: the program and all that it loads.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set_property(TARGET semscene PROPERTY INSTALL_RPATH $ORIGIN/../${private_libraries}
                                                    $ORIGIN/../${SEMSCENE_COMPILER_RUNTIME})
# A compiler from conda-forge adds its own directory to the RPATH.
set_property(TARGET semscene PROPERTY INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${SEMSCENE_COMPILER_RUNTIME}/
        DESTINATION ${SEMSCENE_COMPILER_RUNTIME})
install(TARGETS semscene DESTINATION bin)
install(FILES ${PROJECT_BINARY_DIR}/share/semscene/outdoor.semscene DESTINATION share/semscene)
install(DIRECTORY proto DESTINATION share/semscene FILES_MATCHING PATTERN *.proto)
install(FILES deploy/systemd/semscene.service DESTINATION lib/systemd/system)
install(FILES LICENSE DESTINATION share/doc/semscene RENAME copyright)
install(FILES THIRD_PARTY.md CHANGELOG.md DESTINATION share/doc/semscene)
install(DIRECTORY docs DESTINATION share/doc/semscene)
# These packages are compiled into the program or shipped with it, so their notices are too.
foreach(package fonts-inter libboost1.81-dev libcli11-dev libeigen3-dev libstdc++6 libutfcpp-dev
                nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
          DESTINATION share/doc/semscene/third-party RENAME ${package})
endforeach()
if(SEMSCENE_SYSTEM_OPENVINO)
  set_target_properties(semscene PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
else()
  file(GLOB notices ${SEMSCENE_OPENVINO_DIR}/*.dist-info/licenses)
  install(DIRECTORY ${notices}/ DESTINATION share/doc/semscene/third-party/openvino)
  install(DIRECTORY ${SEMSCENE_OPENVINO_DIR}/openvino/libs/ DESTINATION ${private_libraries})
endif()

# The "dev" component: static libraries, headers, and what find_package(semscene) reads.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)

function(semscene_export part)
  foreach(library IN LISTS ARGN)
    set_target_properties(semscene_${library} PROPERTIES EXPORT_NAME ${library})
    install(TARGETS semscene_${library} EXPORT semscene-${part}
            ARCHIVE DESTINATION lib INCLUDES DESTINATION include/semscene)
  endforeach()
  install(EXPORT semscene-${part} NAMESPACE semscene:: DESTINATION ${package_dir}
          FILE ${part}Targets.cmake)
  install(DIRECTORY ${part} DESTINATION include/semscene FILES_MATCHING PATTERN *.h)
endfunction()

semscene_export(base base proto)
semscene_export(client client rpc)
semscene_export(core core)
install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/semscene DESTINATION include/semscene
        FILES_MATCHING PATTERN *.h)

include(CMakePackageConfigHelpers)
configure_file(cmake/semscene-config.cmake.in semscene-config.cmake @ONLY)
write_basic_package_version_file(semscene-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/semscene-config.cmake
              ${PROJECT_BINARY_DIR}/semscene-config-version.cmake cmake/library_dependencies.cmake
        DESTINATION ${package_dir})
