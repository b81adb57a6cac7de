#include "client/photo_list.h"

#include <absl/container/flat_hash_set.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/photo_files.h"
#include "client/path_identifier.h"
#include "client/path_lines.h"
#include "client/path_queue.h"
#include "client/text_hash.h"

namespace semscene {
namespace {

namespace fs = std::filesystem;

// How far the listing may run ahead: some millions of paths.
constexpr size_t kMostQueuedBytes = size_t{48} << 20;

}  // namespace

class PhotoList::Impl {
 public:
  // Returns false if the photo was seen before.
  bool MarkSeen(const std::string& path) {
    return seen_.insert(identifier_.ComputeId(path)).second;
  }

  void ListInputs(const std::stop_token& stop, const std::vector<std::string>& inputs,
                  Shard shard) {
    stop_ = stop;
    shard_ = shard;
    std::exception_ptr thrown;
    try {
      AddArgumentRoots(inputs);
      for (const std::string& input : inputs) input == "-" ? ListStandardInput() : ListPath(input);
    } catch (...) {
      thrown = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    failure = thrown;
    state.complete = true;
  }

  // Guards the public members below. Only the listing thread modifies `shard_keys` once it has
  // started, so it reads that member without the lock.
  std::mutex mutex;
  std::condition_variable_any capacity_available;
  PathQueue queue;
  State state;
  ShardKeys shard_keys;
  SkippedEntries skipped;
  std::exception_ptr failure;

 private:
  bool NeedsShardRoot(const std::string& path) const {
    return shard_.count > 1 && !shard_keys.FindKey(working_directory_, path);
  }

  void AddShardRoot(const CommonDirectory& directory) {
    const std::lock_guard lock(mutex);
    shard_keys.roots.push_back(directory.GetPath());
  }

  void AddArgumentRoots(const std::vector<std::string>& inputs) {
    CommonDirectory common_directory(working_directory_);
    bool needs_shard_root = false;
    for (const std::string& input : inputs) {
      if (input == "-") continue;
      common_directory.AddInput(input);
      needs_shard_root = needs_shard_root || NeedsShardRoot(input);
      if (std::error_code ignored; fs::is_directory(input, ignored)) walker_.AddRoot(input);
    }
    if (needs_shard_root) AddShardRoot(common_directory);
  }

  void ListStandardInput() {
    PathQueue deferred_paths;
    CommonDirectory common_directory(working_directory_);
    ReadPathList(STDIN_FILENO, stop_, [&](const std::string& path) {
      if (!NeedsShardRoot(path)) return ListPath(path);
      common_directory.AddInput(path);
      deferred_paths.Push(path, "");
    });
    if (deferred_paths.bytes() > 0) AddShardRoot(common_directory);
    while (deferred_paths.bytes() > 0) ListPath(deferred_paths.Pop().path);
  }

  void ListPath(const std::string& path) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) return Enqueue(path, "");
    walker_.Walk(path, std::bind_front(&Impl::Enqueue, this),
                 std::bind_front(&Impl::CountSkippedEntry, this));
  }

  void Enqueue(const std::string& path, const std::string& problem) {
    // Every shard may have photos in a folder that cannot be listed.
    const bool is_in_shard =
        shard_.count == 1 || !problem.empty() ||
        shard_.Holds(shard_keys.FindKey(working_directory_, path).value_or(path));
    const bool is_selected = is_in_shard && MarkSeen(path);
    std::unique_lock lock(mutex);
    capacity_available.wait(lock, stop_, [&] { return queue.bytes() < kMostQueuedBytes; });
    if (stop_.stop_requested()) throw Error(ErrorCode::kCancelled, "the job was stopped");
    if (is_selected) queue.Push(path, problem);
    ++(is_selected ? state.listed : state.passed_over);
  }

  void CountSkippedEntry(const fs::path& path, bool is_directory) {
    const Hash128 id = identifier_.ComputeId(path.native());
    if (seen_.contains(id) || !counted_ids_.insert(id[0]).second) return;
    const std::lock_guard lock(mutex);
    skipped.Add(path, is_directory);
  }

  fs::path working_directory_ = fs::current_path();
  std::stop_token stop_;
  Shard shard_;
  PhotoWalker walker_;
  PathIdentifier identifier_;
  absl::flat_hash_set<Hash128> seen_;
  absl::flat_hash_set<uint64_t> counted_ids_;

 public:
  std::jthread lister;  // Last, so that it is joined before the other members are destroyed.
};

PhotoList::PhotoList() : impl_(std::make_unique<Impl>()) {}

PhotoList::~PhotoList() = default;

void PhotoList::Skip(const std::string& path) { impl_->MarkSeen(path); }

void PhotoList::Add(const std::string& path) {
  impl_->MarkSeen(path);
  impl_->queue.Push(path, "");
  ++impl_->state.listed;
}

void PhotoList::SetShardKeys(ShardKeys shard_keys) { impl_->shard_keys = std::move(shard_keys); }

void PhotoList::Start(std::vector<std::string> inputs, Shard shard) {
  impl_->lister =
      std::jthread(std::bind_front(&Impl::ListInputs, impl_.get()), std::move(inputs), shard);
}

std::vector<ListedPhoto> PhotoList::Take(size_t most) {
  const std::lock_guard lock(impl_->mutex);
  std::vector<ListedPhoto> photos;
  while (photos.size() < most && impl_->queue.bytes() > 0) photos.push_back(impl_->queue.Pop());
  impl_->capacity_available.notify_one();
  return photos;
}

void PhotoList::ThrowIfFailed() const {
  const std::lock_guard lock(impl_->mutex);
  if (impl_->failure) std::rethrow_exception(impl_->failure);
}

PhotoList::State PhotoList::state() const {
  const std::lock_guard lock(impl_->mutex);
  State state = impl_->state;
  state.exhausted = state.complete && impl_->queue.bytes() == 0;
  return state;
}

ShardKeys PhotoList::GetShardKeys() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->shard_keys;
}

SkippedEntries PhotoList::GetSkippedEntries() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->skipped;
}

}  // namespace semscene
