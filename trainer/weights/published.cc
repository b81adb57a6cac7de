#include "trainer/weights/published.h"

#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/file.h"
#include "base/sha256.h"
#include "trainer/weights/download.h"
#include "trainer/weights/environment.h"
#include "trainer/weights/safetensors.h"

namespace semscene {
namespace {

struct Publication {
  v1::Encoder::Kind kind;
  int side;
  std::string_view repository;
  std::string_view revision;
  std::string_view sha256;
  size_t bytes;
};

constexpr Publication kPublications[] = {
    {v1::Encoder::FAST, 144, "timm/mobilenetv4_conv_small.e2400_r224_in1k",
     "331fb803779522b685cf942e15f914fb6741c1eb",
     "7a7102ec18f62bbfb555b6fe829bbb5af749516b84174926c29ffdfdfc03aec4", 15'223'016},
    {v1::Encoder::ACCURATE, 224, "facebook/dinov2-small",
     "ed25f3a31f01632728cabb09d1542f84ab7b0056",
     "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1", 88'249'960},
};
constexpr std::string_view kWeightsFile = "model.safetensors";

bool IsPinned(std::string_view bytes, const Publication& publication) {
  return Hex(Sha256(bytes)) == publication.sha256;
}

std::string FromFolder(const Publication& publication, const std::filesystem::path& folder) {
  std::filesystem::path file = folder / publication.repository / kWeightsFile;
  if (!exists(file)) file = folder / kWeightsFile;
  return Concerning(file.string(), [&] {
    std::string bytes = ReadFile(file);
    if (!IsPinned(bytes, publication)) {
      throw InvalidInput("it is not the {} of {} at revision {}: its SHA-256 differs", kWeightsFile,
                         publication.repository, publication.revision);
    }
    return bytes;
  });
}

std::filesystem::path GetCachePath(const Publication& publication) {
  return GetCacheDirectory() / "weights" / publication.repository / kWeightsFile;
}

// Looks in semscene's cache, then in that of the hub's client, which has no blobs where it cannot
// make symbolic links.
std::optional<std::string> ReadCachedWeights(const Publication& publication) {
  std::string name = fmt::format("models--{}", publication.repository);
  name.replace(name.find('/'), 1, "--");
  const std::filesystem::path hub_directory = GetHubCacheDirectory() / name;
  for (const std::filesystem::path& path :
       {GetCachePath(publication), hub_directory / "blobs" / publication.sha256,
        hub_directory / "snapshots" / publication.revision / kWeightsFile}) {
    if (access(path.c_str(), R_OK) != 0) continue;
    std::string bytes = Concerning(path.string(), [&] { return ReadFile(path); });
    if (IsPinned(bytes, publication)) return bytes;
  }
  return std::nullopt;
}

std::string_view GetDownloadRemedy(ErrorCode code) {
  switch (code) {
    case ErrorCode::kUnauthenticated:
      return "set HF_TOKEN to a valid token";
    case ErrorCode::kForbidden:
      return "set SSL_CERT_FILE to the certificate of the authority that signs for the hub";
    case ErrorCode::kUnavailable:
      return "set HF_ENDPOINT to a mirror";
    default:
      return "correct that variable";
  }
}

std::string DownloadWeights(const Publication& publication, const Progress& progress) {
  const std::string path =
      fmt::format("{}/resolve/{}/{}", publication.repository, publication.revision, kWeightsFile);
  try {
    if (const std::string variable = FindOfflineVariable(); !variable.empty()) {
      throw InvalidInput("{} is set, and the file is in neither {} nor {}", variable,
                         GetCacheDirectory().string(), GetHubCacheDirectory().string());
    }
    std::string bytes = Download(GetHubEndpoint() + "/" + path, publication.bytes,
                                 LoadDownloadCredentials(), progress);
    if (!IsPinned(bytes, publication)) {
      throw Error(ErrorCode::kUnavailable, "the response has the wrong SHA-256");
    }
    return bytes;
  } catch (const Error& error) {
    throw Error(error.code(),
                "cannot download {} from the model hub: {}; {}, or set SEMSCENE_WEIGHTS to a "
                "directory that holds the file",
                path, error.what(), GetDownloadRemedy(error.code()));
  }
}

std::string FromCacheOrHub(const Publication& publication, const Progress& progress,
                           const WarningHandler& warn) {
  if (std::optional<std::string> cached = ReadCachedWeights(publication)) return std::move(*cached);
  std::string bytes = DownloadWeights(publication, progress);
  try {
    const std::filesystem::path path = GetCachePath(publication);
    create_directories(path.parent_path());
    WriteFileAtomically(path, bytes);
  } catch (const std::runtime_error& error) {
    if (warn) {
      warn(
          fmt::format("the weights are not cached, so the next run downloads them again ({}); set "
                      "SEMSCENE_CACHE to a writable directory",
                      error.what()));
    }
  }
  return bytes;
}

}  // namespace

v1::Encoder PublishedEncoder(v1::Encoder::Kind kind, std::filesystem::path folder,
                             const Progress& progress, const WarningHandler& warn) {
  const auto* publication = std::ranges::find(kPublications, kind, &Publication::kind);
  if (publication == std::end(kPublications)) {
    throw Error(ErrorCode::kInternal, "this encoder has no published weights");
  }
  if (folder.empty()) folder = GetWeightsDirectory();
  const std::string bytes = folder.empty() ? FromCacheOrHub(*publication, progress, warn)
                                           : FromFolder(*publication, folder);

  v1::Encoder encoder;
  encoder.set_kind(kind);
  encoder.set_side(publication->side);
  for (v1::Tensor& tensor : ParseSafetensors(bytes)) {
    if (!tensor.name().starts_with("classifier.")) *encoder.add_weights() = std::move(tensor);
  }
  return encoder;
}

}  // namespace semscene
