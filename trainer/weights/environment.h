// The environment variables that configure the weights download. The HF_* variables have the
// meaning that the model hub's own client gives them.
#pragma once

#include <filesystem>
#include <string>

#include "trainer/weights/download.h"

namespace semscene {

// $SEMSCENE_WEIGHTS, or an empty path.
std::filesystem::path GetWeightsDirectory();

// semscene's own cache. cmake/openvino.cmake uses the same directory.
std::filesystem::path GetCacheDirectory();

// The cache of the hub's client.
std::filesystem::path GetHubCacheDirectory();

// Without a trailing slash. It may contain a password, so messages must not show it.
std::string GetHubEndpoint();

// Returns the name of the variable that forbids network access, or an empty string.
std::string FindOfflineVariable();

// Reads the hub token and the certificate authorities. Throws if a variable is invalid.
DownloadCredentials LoadDownloadCredentials();

}  // namespace semscene
