semscene_library(PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::Crypto PkgConfig::utf8proc plain::utf8)
target_compile_definitions(semscene_base PUBLIC SEMSCENE_VERSION="${PROJECT_VERSION}")
