#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/progress.h"
#include "semscene/v1/model.pb.h"

namespace semscene {

using WarningHandler = std::function<void(const std::string& message)>;

// A built-in network with its published weights, in f32.
//
// The weights are a pinned revision from the model hub, checked by SHA-256. They come from
// semscene's cache or the hub client's, or are downloaded; see environment.h. If `folder` or else
// $SEMSCENE_WEIGHTS is set, they are read from there and nothing is downloaded. `warn`, which may
// be empty, receives a message if a download cannot be cached.
v1::Encoder PublishedEncoder(v1::Encoder::Kind kind, std::filesystem::path folder = {},
                             const Progress& progress = {}, const WarningHandler& warn = {});

}  // namespace semscene
