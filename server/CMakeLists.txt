semscene_library(PUBLIC semscene::core semscene::rpc PkgConfig::prometheus
                 PRIVATE semscene::report Boost::headers CURL::libcurl nlohmann_json::nlohmann_json
                         OpenSSL::SSL spdlog::spdlog)
