#include "client/result_file.h"

#include <fmt/format.h>

#include <cctype>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/sha256.h"
#include "results.h"
#include "support/files.h"

namespace semscene::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

// The result depends on the file's content: "bad" fails, "bbb" is a meadow, and the rest are bays.
v1::ClassifyResponse ClassifyFake(const std::string& path, const v1::ModelInfo& model) {
  std::string content;
  std::ifstream(path) >> content;
  if (content == "bad" || path.ends_with("gone.jpg")) return FailureOf("unreadable");
  v1::ClassifyResponse response = AnswerOf(model);
  if (content == "bbb") {
    response.set_label("meadow");
    response.mutable_classes(0)->set_probability(0.25F);
    response.mutable_classes(1)->set_probability(0.75F);
  }
  return response;
}

// A file that changed within one timestamp tick of the start of a run has no recorded stamp.
void WaitForTimestampTick() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

// Offsets inside a word or number behave alike, so tests that try each offset skip them.
bool IsInsideWord(const std::string& text, size_t offset) {
  const auto is_word_byte = [&](size_t index) { return std::isalnum(text[index] & 0xff) != 0; };
  return offset > 0 && is_word_byte(offset - 1) && is_word_byte(offset);
}

class ResultFileTest : public testing::TestWithParam<ResultFormat> {
 protected:
  // Runs a job to its end, and returns the names of the photos that it had to classify.
  std::vector<std::string> RunJob(const std::vector<std::string>& names, Shard shard = {}) {
    std::vector<std::string> paths;
    paths.reserve(names.size());
    for (const std::string& name : names) paths.push_back(dir / name);
    PhotoList photos;
    ResultFile file(output, GetParam(), model, shard, photos);
    std::vector<std::string> classified_names;
    std::vector<PhotoResult> results;
    for (const std::string& path : Listed(photos, paths, shard)) {
      classified_names.push_back(fs::path(path).lexically_relative(dir.path()));
      results.push_back({path, ClassifyFake(path, model)});
    }
    file.Append(results);
    file.Finish();
    conflicting_paths = file.conflicting_paths();
    return classified_names;
  }

  void WritePhotos(const std::vector<std::string>& names, const std::string& content = "aaa") {
    for (const std::string& name : names) dir.Write(name, content);
    WaitForTimestampTick();
  }

  // Returns the file that a new job on these photos, as they are now, would write.
  std::string FormatExpectedFile(const std::vector<std::string>& names) const {
    std::string text = FormatHeader(GetParam(), model);
    for (const std::string& name : names) {
      text += FormatRow(GetParam(), model, dir / name, ClassifyFake(dir / name, model));
    }
    return text;
  }

  // Writes the files of a version 1 job. The first photo must not fail.
  void WriteVersion1Job(const std::vector<std::string>& names) const {
    std::ofstream(output) << FormatExpectedFile(names);
    const std::string first_row =
        FormatExpectedFile({names[0]}).substr(FormatHeader(GetParam(), model).size());
    std::ofstream(JobNote::PathFor(output))
        << nlohmann::json{{"first_answer", Hex(Sha256(first_row))},
                          {"folder", "/"},
                          {"folder_from_results", "."},
                          {"model", "m"},
                          {"model_version", "v1"}}
               .dump(2);
  }

  // Replaces the first `old_text` after the path `name` in the output, and returns the new file.
  std::string EditRow(const std::string& name, const std::string& old_text,
                      const std::string& new_text) const {
    std::string text = ReadFile(output);
    text.replace(text.find(old_text, text.find("/" + name)), old_text.size(), new_text);
    std::ofstream(output) << text;
    return text;
  }

  std::string AddNote(const std::string& name) const {
    return GetParam() == ResultFormat::kCsv ? EditRow(name, "\n", "checked\n")
                                            : EditRow(name, "}\n", ",\"note\":\"checked\"}\n");
  }

  void ExpectRefusal(const std::string& reason, Shard shard = {}) {
    const std::string before = ReadFile(output);
    EXPECT_THAT([&] { RunJob({"new.jpg"}, shard); }, FailsWith(reason));
    EXPECT_EQ(ReadFile(output), before);
  }

  TempDir dir;
  fs::path output = dir / "out";
  v1::ModelInfo model = ModelWith();
  std::vector<std::string> conflicting_paths;
  const std::vector<std::string> three_names = {"a.jpg", "b.jpg", "c.jpg"};
};

TEST_P(ResultFileTest, CompletesFileTruncatedAtAnyOffset) {
  dir.Write("z.jpg", "bad");
  const std::vector<std::string> names = {"two\n\"lines\".jpg", "caf\xe9.jpg", "z.jpg"};
  RunJob(names);
  const std::string whole = ReadFile(output);
  for (size_t size = 0; size <= whole.size(); ++size) {
    if (IsInsideWord(whole, size)) continue;
    resize_file(output, size);
    RunJob(names);
    ASSERT_EQ(ReadFile(output), whole) << size;
  }
}

TEST_P(ResultFileTest, ClassifiesOnlyNewPhotos) {
  std::vector<std::string> names = kAwkwardNames;
  WritePhotos(names);
  EXPECT_EQ(RunJob(names), names);
  names.insert(names.begin(), "new.jpg");
  EXPECT_THAT(RunJob(names), ElementsAre("new.jpg"));
}

TEST_P(ResultFileTest, ReplacesErrorRowInPlace) {
  WritePhotos(three_names);
  WritePhotos({"a.jpg"}, "bad");
  RunJob(three_names);
  WritePhotos({"a.jpg"});
  EXPECT_THAT(RunJob({"b.jpg"}), ElementsAre("a.jpg"));
  EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
}

TEST_P(ResultFileTest, KeepsErrorRowOfMissingFileWhileAnInputNamesIt) {
  RunJob({"gone.jpg"});
  RunJob({"gone.jpg"});
  EXPECT_EQ(ReadFile(output), FormatExpectedFile({"gone.jpg"}));
  RunJob({"b.jpg"});
  EXPECT_EQ(ReadFile(output), FormatExpectedFile({"b.jpg"}));
}

TEST_P(ResultFileTest, KeepsAllRowsWhileStorageIsUnmounted) {
  WritePhotos({"mount/a.jpg"});
  WritePhotos({"mount/b.jpg"}, "bad");
  RunJob({"mount"});
  const std::string before = ReadFile(output);
  remove_all(dir / "mount");
  RunJob({});
  EXPECT_EQ(ReadFile(output), before);
}

TEST_P(ResultFileTest, KeepsRowOfDeletedFile) {
  WritePhotos(three_names);
  RunJob(three_names);
  remove(dir / "b.jpg");
  EXPECT_THAT(RunJob({"a.jpg"}), IsEmpty());
  EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
}

TEST_P(ResultFileTest, DetectsReplacementWithSameSizeAndMtime) {
  WritePhotos(three_names);
  RunJob(three_names);
  const auto mtime = last_write_time(dir / "b.jpg");
  for (const char* content : {"bbb", "bad", "aaa"}) {
    last_write_time(dir.Write("b.jpg", content), mtime);
    WaitForTimestampTick();
    EXPECT_THAT(RunJob({"a.jpg"}), ElementsAre("b.jpg"));
    EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
  }
  EXPECT_THAT(RunJob(three_names), IsEmpty());
}

TEST_P(ResultFileTest, DetectsChangeBetweenReadAndAppend) {
  WritePhotos({"a.jpg"});
  {
    PhotoList photos;
    ResultFile file(output, GetParam(), model, {}, photos);
    const PhotoResult result{dir / "a.jpg", ClassifyFake(dir / "a.jpg", model)};
    dir.Write("a.jpg", "bbb");
    file.Append({&result, 1});
  }
  RunJob({"a.jpg"});
  EXPECT_EQ(ReadFile(output), FormatExpectedFile({"a.jpg"}));
}

TEST_P(ResultFileTest, SurvivesInterruptionDuringReplacement) {
  WritePhotos(three_names);
  RunJob(three_names);
  const std::string old_rows = ReadFile(output);
  WritePhotos({"b.jpg"}, "bbb");
  RunJob({});
  // The new record is complete or truncated, and the new row has not been written.
  const std::string job_text = ReadFile(JobNote::PathFor(output));
  for (const size_t missing_bytes : {0, 1, 20}) {
    dir.Write("out", old_rows);
    dir.Write("out.job", job_text.substr(0, job_text.size() - missing_bytes));
    EXPECT_THAT(RunJob({}), ElementsAre("b.jpg"));
    EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
  }
}

TEST_P(ResultFileTest, UpdatesPathsWhenDirectoryMoves) {
  WritePhotos({"old/a.jpg", "old/b.jpg", "old/c.jpg"});
  RunJob({"old/a.jpg", "old/b.jpg"});
  rename(dir / "old", dir / "new");
  RunJob({"new"});
  EXPECT_EQ(ReadFile(output), FormatExpectedFile({"new/a.jpg", "new/b.jpg", "new/c.jpg"}));
}

TEST_P(ResultFileTest, KeepsEditedRowsOfUnchangedPhotos) {
  WritePhotos(three_names);
  WritePhotos({"d.jpg"}, "bad");
  RunJob({"a.jpg", "b.jpg", "c.jpg", "d.jpg"});
  EditRow("a.jpg", "bay", "quarry");
  AddNote("a.jpg");
  AddNote("b.jpg");
  const std::string edited = AddNote("d.jpg");
  EXPECT_THAT(RunJob(three_names), IsEmpty());
  EXPECT_EQ(ReadFile(output), edited);

  WritePhotos(three_names);  // New timestamps, as after a copy to another disk.
  remove(dir / "d.jpg");
  EXPECT_EQ(RunJob(three_names), three_names);
  EXPECT_THAT(conflicting_paths, IsEmpty());
  EXPECT_THAT(RunJob(three_names), IsEmpty());
  EXPECT_EQ(ReadFile(output), edited);
}

TEST_P(ResultFileTest, ReportsEditedRowOfChangedPhotoOnEveryRun) {
  WritePhotos(three_names);
  RunJob(three_names);
  const std::string edited = EditRow("b.jpg", "bay", "quarry");
  WritePhotos({"b.jpg"}, "bbb");
  for (int run = 0; run < 2; ++run) {
    RunJob(three_names);
    EXPECT_THAT(conflicting_paths, ElementsAre(dir / "b.jpg"));
    EXPECT_EQ(ReadFile(output), edited);
  }
}

TEST_P(ResultFileTest, KeepsRowsThatUserAdded) {
  WritePhotos(three_names);
  RunJob({"a.jpg"});
  std::ofstream(output, std::ios::app)
      << "\n"
      << FormatRow(GetParam(), model, dir / "b.jpg", FailureOf("private"))
      << FormatRow(GetParam(), model, dir / "lost.jpg", FailureOf("ask Ann"));
  const std::string edited = ReadFile(output);
  RunJob({"a.jpg", "b.jpg"});
  EXPECT_THAT(conflicting_paths, IsEmpty());
  EXPECT_EQ(ReadFile(output), edited);
}

TEST_P(ResultFileTest, KeepsEditedLastRowWithoutNewline) {
  for (const char* content : {"aaa", "bad"}) {
    remove(output);
    WritePhotos({"a.jpg"});
    WritePhotos({"b.jpg"}, content);
    RunJob({"a.jpg", "b.jpg"});
    const std::string edited = AddNote("b.jpg");
    resize_file(output, edited.size() - 1);
    EXPECT_THAT(RunJob({"a.jpg", "b.jpg"}), IsEmpty());
    EXPECT_EQ(ReadFile(output), edited);
  }
}

TEST_P(ResultFileTest, RefusesStrayQuoteAtAnyOffset) {
  for (const bool is_version1 : {false, true}) {
    remove(output);
    is_version1 ? WriteVersion1Job(three_names) : void(RunJob(three_names));
    const std::string whole = ReadFile(output);
    const std::string job_text = ReadFile(JobNote::PathFor(output));
    for (size_t index = 0; index < whole.size(); ++index) {
      if (IsInsideWord(whole, index)) continue;
      const std::string edited = std::string(whole).insert(index, "\"");
      dir.Write("out", edited);
      ASSERT_THROW(RunJob(three_names), Error) << edited;
      ASSERT_EQ(ReadFile(output), edited);
      ASSERT_EQ(ReadFile(JobNote::PathFor(output)), job_text);
    }
  }
}

TEST_P(ResultFileTest, RefusesPairOfStrayQuotesThatJoinsRows) {
  RunJob(three_names);
  EditRow("b.jpg", "\n", "\"note\n");
  EditRow("c.jpg", "\n", "6\"\n");
  ExpectRefusal(GetParam() == ResultFormat::kCsv ? "line 3 " : "line 2 ");
}

TEST_P(ResultFileTest, RefusesAnotherModelVersion) {
  RunJob({"a.jpg"});
  model.set_version("v2");
  ExpectRefusal("version v1, and this is \"m\", version v2");
}

TEST_P(ResultFileTest, RefusesAnotherShard) {
  RunJob(three_names, {1, 2});
  RunJob({"d.jpg", "e.jpg", "f.jpg", "g.jpg"}, {1, 2});
  ExpectRefusal("written with --shard 1/2, and this run has --shard 1/3", {1, 3});
  ExpectRefusal("this run has --shard 0/2", {0, 2});
  ExpectRefusal("this run has no --shard");
}

TEST_P(ResultFileTest, RefusesFileOfAnotherProgram) {
  dir.Write("out", "my notes");
  ExpectRefusal("no out.job");
  remove(output);
  RunJob({"a.jpg"});
  const std::string own = ReadFile(output);

  dir.Write("out", "my notes");
  ExpectRefusal("another program");
  for (const char* last_line : {"my notes\n", "my notes"}) {
    dir.Write("out", own + last_line);
    ExpectRefusal("is not a valid row");
  }
  dir.Write("out", std::string(own).replace(own.find("0.75"), 4, "0.76"));
  ExpectRefusal("replaced");
}

TEST_P(ResultFileTest, KeepsAnotherFileWithTheJobFileName) {
  dir.Write("out.job", "#SBATCH");
  EXPECT_THAT([&] { RunJob({"a.jpg"}); }, FailsWith("needs this name"));
  EXPECT_EQ(ReadFile(dir / "out.job"), "#SBATCH");
  EXPECT_FALSE(exists(output));
}

TEST_P(ResultFileTest, RefusesSecondWriterAfterRewrite) {
  RunJob({"gone.jpg"});
  PhotoList photos;
  ResultFile first(output, GetParam(), model, {}, photos);
  first.Append({{{dir / "gone.jpg", AnswerOf(model)}}});
  first.Finish();
  ExpectRefusal("another semscene");
}

TEST_P(ResultFileTest, Version1JobRepeatsOnlyPhotosChangedSinceItStarted) {
  WritePhotos(three_names);
  WaitForTimestampTick();
  WriteVersion1Job(three_names);
  WritePhotos({"b.jpg"}, "bbb");
  EXPECT_THAT(RunJob(three_names), ElementsAre("b.jpg"));
  EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
  WritePhotos({"c.jpg"}, "bbb");
  EXPECT_THAT(RunJob(three_names), ElementsAre("c.jpg"));
  EXPECT_EQ(ReadFile(output), FormatExpectedFile(three_names));
}

TEST_P(ResultFileTest, Version1JobKeepsEditedRows) {
  const std::vector<std::string> names = {"a.jpg", "b.jpg", "c.jpg", "d.jpg"};
  WriteVersion1Job(names);
  EditRow("b.jpg", "bay", "(none)");
  EditRow("c.jpg", "bay", "meadow");
  const std::string edited = AddNote("d.jpg");
  WritePhotos(names);
  RunJob(names);
  EXPECT_THAT(conflicting_paths, IsEmpty());
  EXPECT_EQ(ReadFile(output), edited);

  WritePhotos({"b.jpg", "c.jpg", "d.jpg"}, "bbb");
  RunJob(names);
  EXPECT_EQ(conflicting_paths.size(), 3);
  EXPECT_EQ(ReadFile(output), edited);
}

TEST_P(ResultFileTest, Version1ShardsKeepTheirAssignment) {
  std::vector<std::string> names_by_shard[3];
  for (int i = 100; i < 250; ++i) {
    const std::string file_name = fmt::format("{}.jpg", i);
    // As version 1 computed it.
    uint64_t hash = 0;
    std::memcpy(&hash, Sha256(file_name).data(), sizeof hash);
    dir.Write(names_by_shard[hash % 3].emplace_back("photos/2020/" + file_name), "aaa");
  }
  // Two shards were interrupted, and the third was never started.
  for (const size_t index : {0, 1}) {
    output = dir / fmt::format("part-{}", index);
    WriteVersion1Job({names_by_shard[index].begin(), names_by_shard[index].begin() + 25});
    ExpectRefusal(fmt::format("written with --shard {}/3", index));
    ExpectRefusal("this run has --shard 2/3", {2, 3});
    ExpectRefusal("this run has --shard", {index, 6});
  }
  for (const size_t index : {2, 0, 1, 2}) {
    output = dir / fmt::format("part-{}", index);
    RunJob({"photos"}, {index, 3});
    EXPECT_EQ(ReadFile(output), FormatExpectedFile(names_by_shard[index]));
  }
}

TEST_P(ResultFileTest, LaterRunOnSubdirectoryKeepsShardAssignment) {
  for (int i = 0; i < 20; ++i) dir.Write(fmt::format("photos/{}/{}/image.jpg", i % 2, i), "aaa");
  WaitForTimestampTick();
  EXPECT_THAT(RunJob({"photos"}, {0, 2}).size(), testing::AllOf(testing::Gt(4), testing::Lt(16)));
  EXPECT_THAT(RunJob({"photos/1"}, {0, 2}), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Formats, ResultFileTest,
                         testing::Values(ResultFormat::kCsv, ResultFormat::kJsonLines),
                         [](const auto& which) { return which.index == 0 ? "Csv" : "JsonLines"; });

}  // namespace
}  // namespace semscene::test
