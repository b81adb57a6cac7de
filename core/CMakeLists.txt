semscene_library(
  PUBLIC semscene::base semscene::proto
  PRIVATE openvino::runtime plain::opencv JPEG::JPEG PkgConfig::spng PkgConfig::exif
          PkgConfig::isal PkgConfig::webp TIFF::TIFF PkgConfig::heif_codecs plain::gif PkgConfig::hwy
          PkgConfig::jxl PkgConfig::lcms plain::raw pugixml::pugixml)

# Highway includes this file once for each instruction set.
set_source_files_properties(simd/simd.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
