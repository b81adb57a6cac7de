semscene_library(
  PUBLIC semscene::base semscene::rpc
  PRIVATE absl::flat_hash_set absl::strings nlohmann_json::nlohmann_json plain::utf8)
