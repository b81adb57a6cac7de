// A version 1 job assigns photos to shards by file name, and does not record its --shard. These
// infer it from the rows, so that every shard of such a job keeps that assignment.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string_view>

#include "client/shard.h"
#include "semscene/v1/service.pb.h"

namespace semscene {

class ShardInference {
 public:
  void AddPath(std::string_view path);

  // Returns the shard that holds the paths, if they have enough distinct names to determine it.
  std::optional<Shard> InferShard() const;

  // Whether one shard of `shard_count` may have written the paths.
  bool IsConsistentWithCount(size_t shard_count) const;
  bool IsConsistentWith(Shard shard) const;

 private:
  // The hashes of one shard are congruent modulo the shard count, which therefore divides the GCD
  // of their differences. It equals the GCD of k distinct hashes with probability 1 - 2^(1-k).
  static constexpr size_t kMinDistinctNames = 20;

  std::set<uint64_t> first_hashes_;
  uint64_t difference_gcd_ = 0;
};

// Whether the directory of `results` holds another of `shard_count` shards for `model` that assigns
// photos by file name. A shard that is started after an upgrade must do the same.
bool HasSiblingShardedByFileName(const std::filesystem::path& results, const v1::ModelInfo& model,
                                 size_t shard_count);

}  // namespace semscene
