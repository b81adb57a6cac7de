semscene_program(semscene-weights SOURCES weights_tool.cc LIBRARIES semscene::trainer)

set(model ${PROJECT_BINARY_DIR}/share/semscene/outdoor.semscene)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/semscene)
add_custom_command(
  OUTPUT ${model}
  COMMAND semscene-weights add ${CMAKE_CURRENT_SOURCE_DIR}/outdoor.fitted ${model}
  DEPENDS outdoor.fitted
  COMMENT "Joining the outdoor model to its encoder's weights")
add_custom_target(semscene_outdoor_model DEPENDS ${model})
