semscene_library(
  PUBLIC semscene::core
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::stb plain::opencv plain::utf8)

# Builds the files in assets/, and the fonts for pictures, into the library.
find_path(SEMSCENE_FONT_DIR Inter-Regular.otf PATHS /usr/share/fonts/opentype/inter REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS assets/*)
list(APPEND assets ${SEMSCENE_FONT_DIR}/Inter-Regular.otf ${SEMSCENE_FONT_DIR}/Inter-SemiBold.otf)
set(asset_bytes "")
set(asset_entries "")
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} symbol)
  string(APPEND asset_bytes "const unsigned char ${symbol}[] = {\n#embed \"${asset}\"\n};\n")
  string(APPEND asset_entries "      {\"${name}\", AsText(${symbol})},\n")
endforeach()
configure_file(assets.cc.in assets.cc @ONLY)
target_sources(semscene_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cc
                            PROPERTIES COMPILE_OPTIONS -Wno-c++26-extensions)
