#include "client/version1_shards.h"

#include <algorithm>
#include <fstream>
#include <numeric>

#include "base/error.h"
#include "client/job_note.h"
#include "client/result_format.h"
#include "client/row_reader.h"
#include "client/text_hash.h"

namespace semscene {
namespace {

bool IsShardedByFileName(const std::filesystem::path& results, const v1::ModelInfo& model,
                         size_t shard_count) try {
  const std::optional<JobNote> note = JobNote::Read(results);
  if (!note || note->model_version != model.version() || !note->shard_keys.use_file_name) {
    return false;
  }
  if (note->version > 1) return note->shard.count == shard_count;

  constexpr size_t kMaxSampledLines = 1000;
  const ResultFormat format =
      std::ifstream(results).peek() == '{' ? ResultFormat::kJsonLines : ResultFormat::kCsv;
  ShardInference inference;
  RowReader reader(results, format);
  for (auto row = reader.ReadRow(); row && row->line_number < kMaxSampledLines;
       row = reader.ReadRow()) {
    const std::optional<DetailedRow> parsed = ParseDetailedRow(format, model, row->text);
    if (parsed && parsed->is_canonical && parsed->error.empty()) inference.AddPath(parsed->path);
  }
  return inference.IsConsistentWithCount(shard_count);
} catch (const Error&) {
  return false;  // The .job file belongs to another program, or its results were removed.
}

}  // namespace

void ShardInference::AddPath(std::string_view path) {
  const uint64_t hash = ComputeHash64(GetFileName(path));
  const uint64_t other_hash = first_hashes_.empty() ? hash : *first_hashes_.begin();
  difference_gcd_ =
      std::gcd(difference_gcd_, std::max(hash, other_hash) - std::min(hash, other_hash));
  if (first_hashes_.size() < kMinDistinctNames) first_hashes_.insert(hash);
}

std::optional<Shard> ShardInference::InferShard() const {
  if (first_hashes_.size() < kMinDistinctNames) return std::nullopt;
  return Shard{*first_hashes_.begin() % difference_gcd_, difference_gcd_};
}

bool ShardInference::IsConsistentWithCount(size_t shard_count) const {
  const std::optional<Shard> shard = InferShard();
  return shard ? shard->count == shard_count : difference_gcd_ % shard_count == 0;
}

bool ShardInference::IsConsistentWith(Shard shard) const {
  return IsConsistentWithCount(shard.count) &&
         (first_hashes_.empty() || *first_hashes_.begin() % shard.count == shard.index);
}

bool HasSiblingShardedByFileName(const std::filesystem::path& results, const v1::ModelInfo& model,
                                 size_t shard_count) {
  std::error_code ignored;
  return std::ranges::any_of(
      std::filesystem::directory_iterator(absolute(results).parent_path(), ignored),
      [&](std::filesystem::path path) {
        return path.extension() == ".job" && path.stem() != results.filename() &&
               IsShardedByFileName(path.replace_extension(), model, shard_count);
      });
}

}  // namespace semscene
