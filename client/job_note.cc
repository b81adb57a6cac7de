#include "client/job_note.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/error.h"

namespace semscene {
namespace {

JobNote ParseJobNote(const nlohmann::json& json) {
  JobNote note{.version = json.value("version", 1),
               .model = json.at("model"),
               .model_version = json.at("model_version"),
               .folder = json.at("folder"),
               .folder_from_results = json.at("folder_from_results")};
  if (note.version > JobNote::kCurrentVersion) {
    throw InvalidInput("it has version {}, and this semscene reads up to version {}; upgrade",
                       note.version, JobNote::kCurrentVersion);
  }
  if (note.version == 1) {
    note.first_answer = json.at("first_answer");
    note.shard_keys.use_file_name = true;
    return note;
  }
  note.shard = Shard::Parse(json.at("shard").get<std::string>());
  note.shard_keys.use_file_name = json.at("shard_by_file_name");
  for (const nlohmann::json& root : json.at("shard_roots")) {
    absl::CUnescape(root.get<std::string>(), &note.shard_keys.roots.emplace_back());
  }
  return note;
}

}  // namespace

std::filesystem::path JobNote::PathFor(const std::filesystem::path& results) {
  return results.string() + ".job";
}

std::optional<JobNote> JobNote::Read(const std::filesystem::path& results) {
  const std::filesystem::path path = PathFor(results);
  if (!exists(path)) return std::nullopt;
  return Concerning(path.string(), [&] {
    std::ifstream file(path);
    if (!file) throw InvalidInput("cannot read it: {}", std::generic_category().message(errno));
    try {
      nlohmann::json json;
      if (is_regular_file(path)) file >> json;
      return ParseJobNote(json);
    } catch (const nlohmann::json::exception&) {
      throw InvalidInput("semscene needs this name for its note of the job; choose another -o");
    }
  });
}

std::string JobNote::Serialize() const {
  // JSON strings must be UTF-8, and paths need not be.
  std::vector<std::string> escaped_roots;
  escaped_roots.reserve(shard_keys.roots.size());
  for (const std::string& root : shard_keys.roots) escaped_roots.push_back(absl::CEscape(root));
  const nlohmann::json json{{"version", kCurrentVersion},
                            {"model", model},
                            {"model_version", model_version},
                            {"folder", folder},
                            {"folder_from_results", folder_from_results},
                            {"shard", fmt::format("{}/{}", shard.index, shard.count)},
                            {"shard_by_file_name", shard_keys.use_file_name},
                            {"shard_roots", escaped_roots}};
  return json.dump() + "\n";
}

}  // namespace semscene
