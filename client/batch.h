#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/file.h"
#include "base/limits.h"
#include "client/photo_list.h"
#include "client/servers.h"
#include "client/work_queue.h"

namespace semscene {

struct BatchOptions {
  // To each address; at least 1. Each also reads its own photos, so slow storage needs more.
  int connections = 4;
  // A server that sits on its photos for this long loses them to the others. It doubles each time.
  std::chrono::milliseconds timeout = std::chrono::seconds(20);
  // The job ends when no server has answered for this long.
  std::chrono::milliseconds retry_for = std::chrono::minutes(10);
  // How often `Servers` is asked for the addresses.
  std::chrono::milliseconds refresh = std::chrono::seconds(2);
  // Returns the bytes to send for a path, or throws an Error. Called from several threads.
  std::function<std::string(const std::filesystem::path&)> read_image =
      [](const std::filesystem::path& path) { return ReadFile(path, kMaxImageBytes); };
  // Told when a server is lost, and when it is back.
  std::function<void(const std::string&)> notify = [](const std::string&) {};
};

// Given the next results in the list's order. Called many times a second, perhaps with none.
using ResultSink = std::function<void(std::span<const PhotoResult>)>;

// Has each of `photos` classified by that very version of `model`, on whichever server is free,
// and passes on exactly one result for each. A photo that fails does not stop the rest, nor does a
// server that fails. Throws when no server is left. `sink` and `notify` run on the calling thread.
void ClassifyPhotos(const Servers& servers, const v1::ModelInfo& model, PhotoList& photos,
                    const BatchOptions& options, const ResultSink& sink);

}  // namespace semscene
