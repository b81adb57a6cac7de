#include "base/file.h"

#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <fstream>
#include <thread>

#include "support/files.h"

namespace semscene {
namespace {

TEST(FileTest, ReadsAFileOfExactlyTheLimitAndRefusesOneByteMore) {
  const test::TempDir dir;
  const std::string contents(1 << 20, 'x');
  EXPECT_EQ(ReadFile(dir.Write("a", contents), 1 << 20), contents);
  EXPECT_THAT([&] { ReadFile(dir.Write("b", contents + "x"), 1 << 20); },
              test::FailsWith("limit of 1 MB"));
  EXPECT_EQ(ReadFile(dir.Write("empty", "")), "");
}

TEST(FileTest, ReadsAPipeToItsEndButNotAnEndlessDevice) {
  const test::TempDir dir;
  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const std::string contents(300'000, 'p');
  const std::jthread writer([&] { std::ofstream(dir / "pipe") << contents; });
  EXPECT_EQ(ReadFile(dir / "pipe"), contents);
  EXPECT_THAT([] { ReadFile("/dev/zero", 1 << 20); }, test::FailsWith("limit"));
}

TEST(FileTest, SaysWhyAFileCannotBeRead) {
  const test::TempDir dir;
  EXPECT_THAT([&] { ReadFile(dir / "none"); }, test::FailsWith("No such file"));
  EXPECT_THAT([&] { ReadFile(dir.path()); }, test::FailsWith("Is a directory"));
}

TEST(FileTest, ReplacingKeepsPermissionsAndLinks) {
  const test::TempDir dir;
  permissions(dir.Write("real", "old"), std::filesystem::perms{0600});
  std::filesystem::create_symlink("real", dir / "link");
  WriteFileAtomically(dir / "link", "new");
  EXPECT_TRUE(is_symlink(dir / "link"));
  EXPECT_EQ(ReadFile(dir / "real"), "new");
  EXPECT_EQ(status(dir / "real").permissions(), std::filesystem::perms{0600});
}

TEST(FileTest, AFailedReplacementLeavesTheOldFileAndNothingElse) {
  const test::TempDir dir;
  const auto half = [](int fd) {
    WriteAll(fd, "ne");
    errno = ENOSPC;
    return false;
  };
  EXPECT_THAT([&] { ReplaceFile(dir.Write("a", "old"), half); }, test::FailsWith("No space left"));
  EXPECT_EQ(ReadFile(dir / "a"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
}

TEST(FileTest, ReplacementInProgressHasNoNameToLeaveBehind) {
  const test::TempDir dir;
  ReplaceFile(dir / "a", [&](int fd) {
    EXPECT_TRUE(is_empty(dir.path()));
    return WriteAll(fd, "new");
  });
  EXPECT_EQ(ReadFile(dir / "a"), "new");
}

TEST(FileTest, ReplacementRemovesOnlyAbandonedTemporaryFiles) {
  const test::TempDir dir;
  const auto old_time = std::chrono::file_clock::now() - std::chrono::hours(2);
  last_write_time(dir.Write(".semscene-0123abcd", ""), old_time);
  last_write_time(dir.Write(".semscene-settings", ""), old_time);
  dir.Write(".semscene-4567cdef", "");
  WriteFileAtomically(dir / "a", "new");
  EXPECT_FALSE(exists(dir / ".semscene-0123abcd"));
  EXPECT_TRUE(exists(dir / ".semscene-settings"));
  EXPECT_TRUE(exists(dir / ".semscene-4567cdef"));
}

TEST(FileTest, WillNotWriteOverAFolderOrIntoAMissingOne) {
  const test::TempDir dir;
  EXPECT_THAT([&] { WriteFileAtomically(dir.path(), ""); }, test::FailsWith("a folder"));
  EXPECT_THAT([&] { CheckWritable(dir / "none/a"); }, test::FailsWith("No such file"));
}

}  // namespace
}  // namespace semscene
