#include "server/worker_pool.h"

#include <pthread.h>

#include <utility>

namespace semscene {

WorkerPool::WorkerPool(int workers, size_t queue_limit)
    : queue_limit_(queue_limit), calls_(workers) {
  for (int worker = 0; worker < workers; ++worker) {
    threads_.emplace_back([this, worker] { Work(worker); });
    pthread_setname_np(threads_.back().native_handle(), "worker");
  }
}

WorkerPool::~WorkerPool() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  for (std::condition_variable& call : calls_) call.notify_one();
}

bool WorkerPool::HasRoom(Lane lane, size_t job_count) const {
  const std::lock_guard lock(mutex_);
  const auto found = lanes_.find(lane);
  const size_t lane_size = found == lanes_.end() ? 0 : found->second.size();
  return queued_ + lane_size + 2 * (job_count - 1) < queue_limit_;
}

void WorkerPool::Submit(Lane lane, Job job) {
  std::unique_lock lock(mutex_);
  std::list<Job>& jobs = lanes_[lane];
  if (jobs.empty()) turns_.push_back(lane);
  jobs.push_back(std::move(job));
  ++queued_;
  if (idle_.empty()) return;
  const int worker = idle_.back();
  idle_.pop_back();
  lock.unlock();
  calls_[worker].notify_one();
}

size_t WorkerPool::queued() const {
  const std::lock_guard lock(mutex_);
  return queued_;
}

void WorkerPool::Work(int worker) {
  while (true) {
    std::unique_lock lock(mutex_);
    while (!stopping_ && queued_ == 0) {
      idle_.push_back(worker);
      calls_[worker].wait(lock);
      std::erase(idle_, worker);
    }
    if (queued_ == 0) return;
    const auto lane = lanes_.find(turns_.front());
    turns_.pop_front();
    const Job job = std::move(lane->second.front());
    lane->second.pop_front();
    --queued_;
    if (lane->second.empty()) {
      lanes_.erase(lane);
    } else {
      turns_.push_back(lane->first);
    }
    lock.unlock();
    job(worker);
  }
}

}  // namespace semscene
