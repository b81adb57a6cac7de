#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "base/error.h"

namespace semscene::test {

// An empty folder that is removed, with all that is in it, when this is destroyed.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Makes the file and its folders, and returns its path.
  std::filesystem::path Write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

// A file of the checkout.
std::filesystem::path SourcePath(const std::filesystem::path& name);

// A path in the public data: $SEMSCENE_DATA, or ../shared/data beside the checkout.
std::filesystem::path PublicData(const std::filesystem::path& name = "");

// Matches a callable that throws an Error whose message holds `text`.
inline auto FailsWith(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace semscene::test

#define SKIP_WITHOUT_PUBLIC_DATA()           \
  if (!exists(semscene::test::PublicData())) \
  GTEST_SKIP() << "the public data is not at " << semscene::test::PublicData()
