#include "client/work_queue.h"

#include <utility>

#include "base/text.h"

namespace semscene {
namespace {

constexpr int kBreaksToSuspect = 2;
constexpr int kBreaksToFail = 5;

v1::ClassifyResponse ResponseFor(const Error& error) {
  v1::ClassifyResponse response;
  response.mutable_error()->set_code(static_cast<int>(error.code()));
  response.mutable_error()->set_message(Printable(error.what()));
  return response;
}

}  // namespace

void WorkQueue::Add(std::vector<ListedPhoto> photos) {
  if (photos.empty()) return;
  const std::lock_guard lock(mutex_);
  for (ListedPhoto& photo : photos) {
    Slot slot{.result = {.path = std::move(photo.path)}, .settled = !photo.problem.empty()};
    if (slot.settled) {
      slot.result.response = ResponseFor(InvalidInput("{}", photo.problem));
    } else {
      waiting_.insert(waiting_.end(), first_ + slots_.size());
    }
    slots_.push_back(std::move(slot));
  }
  sendable_.notify_all();
}

std::vector<PhotoResult> WorkQueue::Collect(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  all_settled_.wait_for(lock, patience,
                        [&] { return !slots_.empty() && waiting_.empty() && taken_ == 0; });
  std::vector<PhotoResult> results;
  for (; !slots_.empty() && slots_.front().settled; slots_.pop_front(), ++first_) {
    results.push_back(std::move(slots_.front().result));
  }
  return results;
}

size_t WorkQueue::size() const {
  const std::lock_guard lock(mutex_);
  return slots_.size();
}

size_t WorkQueue::answers() const {
  const std::lock_guard lock(mutex_);
  return answers_;
}

std::optional<WorkQueue::Ticket> WorkQueue::Take(const std::stop_token& stop,
                                                 Clock::time_point until) {
  std::unique_lock lock(mutex_);
  const auto next_is_suspect = [&] { return At(*waiting_.begin()).breaks >= kBreaksToSuspect; };
  const bool ready = sendable_.wait_until(lock, stop, until, [&] {
    return !waiting_.empty() && (taken_ == 0 || !(suspect_taken_ || next_is_suspect()));
  });
  if (!ready || stop.stop_requested() || Clock::now() >= until) return std::nullopt;
  suspect_taken_ = next_is_suspect();
  ++taken_;
  const size_t number = waiting_.extract(waiting_.begin()).value();
  return Ticket{number, At(number).result.path, suspect_taken_};
}

void WorkQueue::Answer(size_t number, v1::ClassifyResponse response) {
  const std::lock_guard lock(mutex_);
  ++answers_;
  Release(number, std::move(response));
}

void WorkQueue::Fail(size_t number, const Error& error) {
  const std::lock_guard lock(mutex_);
  Release(number, ResponseFor(error));
}

void WorkQueue::Return(size_t number) {
  const std::lock_guard lock(mutex_);
  Release(number, std::nullopt);
}

void WorkQueue::ReturnFromBreak(size_t number, const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (++At(number).breaks < kBreaksToFail) return Release(number, std::nullopt);
  Release(number, ResponseFor(Error(ErrorCode::kUnavailable,
                                    "the call broke off each of the {} times that this photo was "
                                    "sent: {}",
                                    kBreaksToFail, cause)));
}

void WorkQueue::Release(size_t number, std::optional<v1::ClassifyResponse> response) {
  --taken_;
  if (response) {
    At(number).result.response = std::move(*response);
    At(number).settled = true;
  } else {
    waiting_.insert(number);
  }
  if (taken_ == 0 && waiting_.empty()) {
    all_settled_.notify_one();
  } else if (taken_ == 0 || !response) {
    sendable_.notify_all();
  }
}

}  // namespace semscene
