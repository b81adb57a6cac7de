semscene_library(
  PUBLIC semscene::core
  PRIVATE CURL::libcurl Eigen3::Eigen nlohmann_json::nlohmann_json OpenSSL::Crypto pugixml::pugixml
          plain::csv plain::svm plain::utf8)
