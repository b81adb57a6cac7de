#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "base/error.h"
#include "client/byte_budget.h"
#include "client/client.h"
#include "client/work_queue.h"

namespace semscene {

struct StreamBudgets {
  ByteBudget& send;       // For each image from before it is read until it has been written.
  ByteBudget& in_flight;  // For each image from before it is read until its response.
};

struct StreamOptions {
  StreamBudgets budgets;
  // See BatchOptions.
  const std::function<std::string(const std::filesystem::path&)>& read_image;
  // How many photos the stream before this one had answered, which says how far to send ahead.
  size_t earlier_answers = 0;
  // How long the last answers may take.
  std::chrono::milliseconds timeout{};
  // The limit on the total size of the stream's messages. The first image is sent regardless.
  size_t max_bytes = SIZE_MAX;
};

struct StreamOutcome {
  size_t answers = 0;
  std::optional<Error> trouble;
  bool timed_out = false;
  // A smaller `max_bytes`, if the stream failed as it would at a proxy's request size limit. Such
  // a limit, like nginx's client_max_body_size, applies to a whole stream.
  std::optional<size_t> inferred_max_bytes;
};

// Waits for a photo, then sends photos from `queue` on one ClassifyStream for a couple of seconds.
// Streams are this short so that none is cut off when its connection ages or its server drains.
// A photo that `model`, in that very version, does not answer goes back into the queue.
StreamOutcome StreamPhotos(const Client& client, const v1::ModelInfo& model, WorkQueue& queue,
                           const StreamOptions& options, const std::stop_token& stop);

// For a server that has `version` of the job's model.
Error OtherVersion(const v1::ModelInfo& model, const std::string& version);

}  // namespace semscene
