#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

namespace semscene {

// Threads that run jobs. Each caller queues in a lane of its own and the lanes take turns, so a
// caller with many jobs delays another by one job at most. Thread-safe.
class WorkerPool {
 public:
  // Given the number of the worker that runs it. Must not throw.
  using Job = std::function<void(int worker)>;
  // Any address that stands for the caller.
  using Lane = const void*;

  WorkerPool(int workers, size_t queue_limit);
  // Finishes the jobs in the queue.
  ~WorkerPool();

  // Whether the lane holds fewer jobs than there are free places. So one caller can fill only half
  // of the queue, and a newcomer finds room. That must hold for each of `job_count` more jobs.
  bool HasRoom(Lane lane, size_t job_count = 1) const;

  // The largest `job_count` for which an empty queue has room.
  size_t max_jobs_per_lane() const { return (queue_limit_ + 1) / 2; }

  // Queues the job, room or not.
  void Submit(Lane lane, Job job);

  size_t queued() const;

 private:
  void Work(int worker);

  size_t queue_limit_;
  mutable std::mutex mutex_;
  std::vector<std::condition_variable> calls_;  // One for each worker.
  std::vector<int> idle_;  // The last to finish is woken first: its encoder is still in the cache.
  std::unordered_map<Lane, std::list<Job>> lanes_;  // None is empty.
  std::deque<Lane> turns_;
  size_t queued_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace semscene
