#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "client/photo_list.h"
#include "semscene/v1/service.pb.h"

namespace semscene {

struct PhotoResult {
  std::string path;
  v1::ClassifyResponse response;  // With `error` set if the photo failed.
};

// The photos between the list and the output. Connections take them as fast as each can, and the
// results come out in the list's order, one for each photo. Thread-safe.
class WorkQueue {
 public:
  using Clock = std::chrono::steady_clock;

  // Must be settled by one call of Answer(), Fail(), Return() or ReturnFromBreak().
  struct Ticket {
    size_t number;
    std::string path;
    bool is_suspect;  // See ReturnFromBreak().
  };

  void Add(std::vector<ListedPhoto> photos);

  // Waits for as long as `patience`, or until every photo here has its result.
  std::vector<PhotoResult> Collect(Clock::duration patience);

  size_t size() const;
  // How many photos servers have answered.
  size_t answers() const;

  // The earliest photo that waits to be sent. Nothing at `until` or after `stop`.
  std::optional<Ticket> Take(const std::stop_token& stop, Clock::time_point until);

  void Answer(size_t number, v1::ClassifyResponse response);
  void Fail(size_t number, const Error& error);

  // To be sent again.
  void Return(size_t number);

  // The same for a photo that was under way when its stream broke, and may be why. One that is
  // there at break after break is sent alone, and fails if the breaks go on, so that a photo that
  // crashes servers cannot end the job.
  void ReturnFromBreak(size_t number, const std::string& cause);

 private:
  struct Slot {
    PhotoResult result;
    bool settled = false;
    int breaks = 0;
  };

  Slot& At(size_t number) { return slots_[number - first_]; }
  void Release(size_t number, std::optional<v1::ClassifyResponse> response);

  mutable std::mutex mutex_;
  std::condition_variable_any sendable_;
  std::condition_variable all_settled_;
  std::deque<Slot> slots_;
  size_t first_ = 0;
  std::set<size_t> waiting_;
  size_t taken_ = 0;
  bool suspect_taken_ = false;
  size_t answers_ = 0;
};

}  // namespace semscene
