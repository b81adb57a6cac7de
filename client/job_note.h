#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "client/shard.h"

namespace semscene {

// The JSON object at the start of <results>.job. From version 2, row records follow it: see
// row_record.h.
struct JobNote {
  static constexpr int kCurrentVersion = 2;

  int version = kCurrentVersion;
  std::string model;
  std::string model_version;
  // The working folder, which relative paths start from: in full, and as seen from the results,
  // which stays true when both are moved.
  std::string folder;
  std::string folder_from_results;
  // Version 1 only: the SHA-256 of the first row with a label, which ties the note to its file.
  std::string first_answer;
  // Version 1 does not record the shard.
  Shard shard;
  ShardKeys shard_keys;

  static std::filesystem::path PathFor(const std::filesystem::path& results);

  // Nothing if there is none. Throws if some other file has the note's name.
  static std::optional<JobNote> Read(const std::filesystem::path& results);

  // Returns the note in the current version, with a trailing newline.
  std::string Serialize() const;
};

}  // namespace semscene
