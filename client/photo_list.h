#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/skipped_entries.h"
#include "client/shard.h"

namespace semscene {

struct ListedPhoto {
  std::string path;
  std::string problem;  // For a folder that could not be listed.
};

// The photos of a job, each once however often and however its path is written. They are listed in
// the background and far ahead of the work, so that their number is soon known.
class PhotoList {
 public:
  PhotoList();
  ~PhotoList();

  // Before Start(): a photo to leave out, and one to do first whatever the inputs are.
  void Skip(const std::string& path);
  void Add(const std::string& path);

  // Before Start(): the keys that earlier runs of the job used.
  void SetShardKeys(ShardKeys shard_keys);

  // Each input is a file, a folder to search, or "-" for a list of those on standard input. With
  // several shards, the common directory of the inputs is added to the shard keys' roots. Paths on
  // standard input that are under no root are therefore held back until the list ends.
  void Start(std::vector<std::string> inputs, Shard shard = {});

  // Up to `most` of those listed so far, without waiting.
  std::vector<ListedPhoto> Take(size_t most);

  // Throws whatever ended the listing early.
  void ThrowIfFailed() const;

  struct State {
    size_t listed = 0;
    size_t passed_over = 0;  // Skipped, repeated, or of other shards.
    bool complete = false;   // The counts are final,
    bool exhausted = false;  // and all has been taken.
  };
  State state() const;

  // Includes the root of every photo that has been listed.
  ShardKeys GetShardKeys() const;

  SkippedEntries GetSkippedEntries() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace semscene
