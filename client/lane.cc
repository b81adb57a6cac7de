#include "client/lane.h"

#include <algorithm>
#include <condition_variable>
#include <random>
#include <utility>

namespace semscene {
namespace {

// An inferred limit on a stream's size expires, because a proxy also resets streams for other
// causes.
constexpr auto kSizeLimitLifetime = std::chrono::minutes(1);

// Doubles from 50 ms to 2 s, scattered so that many clients do not come back at once.
void BackOff(int failures, const std::stop_token& stop) {
  const int most = std::min(50 << std::min(failures, 6), 2000);
  std::random_device random;
  const std::chrono::milliseconds pause(std::uniform_int_distribution(most / 2, most)(random));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
}

}  // namespace

Lane::Lane(Endpoint endpoint, const v1::ModelInfo& model, WorkQueue& queue, StreamBudgets budgets,
           const BatchOptions& options)
    : endpoint_(std::move(endpoint)),
      model_(model),
      queue_(queue),
      budgets_(budgets),
      batch_options_(options),
      thread_(std::bind_front(&Lane::Run, this)) {}

Lane::Health Lane::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void Lane::Run(const std::stop_token& stop) {
  std::optional<Client> client;
  StreamOptions options{.budgets = budgets_,
                        .read_image = batch_options_.read_image,
                        .timeout = batch_options_.timeout};
  WorkQueue::Clock::time_point size_limit_expiry;
  for (int failures = 0; !stop.stop_requested() && !retiring_;) {
    StreamOutcome outcome;
    const auto started = WorkQueue::Clock::now();
    if (started >= size_limit_expiry) options.max_bytes = SIZE_MAX;
    try {
      if (!client) client = Reconnect(stop);
      outcome = StreamPhotos(*client, model_, queue_, options, stop);
      stream_failed_ = outcome.trouble.has_value();
    } catch (const Error& error) {
      stream_failed_ = false;
      outcome.trouble = error;
    }
    // The link or the model may just be slow.
    if (outcome.timed_out)
      options.timeout = std::min(2 * options.timeout, 32 * batch_options_.timeout);
    if (outcome.answers > 0 && WorkQueue::Clock::now() - started < batch_options_.timeout)
      options.timeout = batch_options_.timeout;
    if (outcome.inferred_max_bytes) {
      options.max_bytes = *outcome.inferred_max_bytes;
      size_limit_expiry = WorkQueue::Clock::now() + kSizeLimitLifetime;
    }
    options.earlier_answers = outcome.trouble ? 0 : outcome.answers;
    if (outcome.answers > 0) failures = 0;
    Report(outcome);
    if (!outcome.trouble) continue;
    if (outcome.trouble->code() != ErrorCode::kOverloaded) client.reset();
    BackOff(failures++, stop);
  }
  retired_ = true;
}

Client Lane::Reconnect(const std::stop_token& stop) {
  Client client = endpoint_.connect();
  const std::string version = client.FindModel(model_.name(), stop).version();
  if (version != model_.version()) throw OtherVersion(model_, version);
  const std::lock_guard lock(mutex_);
  health_.ever_reached = true;
  // A server that lists its models may still fail its streams; only an answer clears that.
  if (!stream_failed_) health_.trouble.reset();
  return client;
}

void Lane::Report(const StreamOutcome& outcome) {
  const std::lock_guard lock(mutex_);
  health_.answering = outcome.answers > 0;
  if (outcome.trouble) health_.trouble = outcome.trouble;
  if (health_.answering) health_.trouble.reset();
}

}  // namespace semscene
