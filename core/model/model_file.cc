#include "core/model/model_file.h"

#include <bit>
#include <cstring>
#include <fstream>
#include <limits>

#include "base/error.h"
#include "base/file.h"
#include "base/sha256.h"
#include "core/model/model_check.h"

namespace semscene {
namespace {

constexpr std::string_view kMagic = "SEMSCENE";
// Protobuf's own limit.
constexpr size_t kMaxBodyBytes = std::numeric_limits<int32_t>::max();

struct Header {
  char magic[8];
  uint32_t format_version;
  uint32_t body_bytes;
  char checksum[kSha256Bytes];
};
static_assert(sizeof(Header) == 48 && std::endian::native == std::endian::little);

}  // namespace

std::string SerialiseModel(const v1::Model& model) {
  if (model.ByteSizeLong() > kMaxBodyBytes) {
    throw InvalidInput("the model is larger than the limit of 2 GB; train on fewer photos");
  }
  std::string bytes(sizeof(Header), '\0');
  model.AppendToString(&bytes);
  const std::string_view body = std::string_view(bytes).substr(sizeof(Header));
  Header header{.format_version = kModelFormatVersion,
                .body_bytes = static_cast<uint32_t>(body.size())};
  kMagic.copy(header.magic, sizeof header.magic);
  Sha256(body).copy(header.checksum, sizeof header.checksum);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

ModelFile ParseModel(std::string_view bytes) {
  if (bytes.empty()) throw InvalidInput("the model file is empty");
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) {
    throw InvalidInput("not a semscene model file; `semscene train` makes one");
  }
  if (bytes.size() < sizeof(Header)) throw InvalidInput("the model file is cut short");
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.format_version != kModelFormatVersion) {
    throw InvalidInput(
        "the model file has format version {} and this semscene reads version {}; the file is "
        "damaged or needs a newer semscene",
        header.format_version, kModelFormatVersion);
  }
  const std::string_view body = bytes.substr(sizeof header);
  if (body.size() < header.body_bytes) {
    throw InvalidInput("the model file is cut short: it has {} of its {} bytes", bytes.size(),
                       sizeof header + header.body_bytes);
  }
  const std::string checksum = Sha256(body);
  if (body.size() > header.body_bytes ||
      checksum != std::string_view(header.checksum, sizeof header.checksum)) {
    throw InvalidInput("the model file is damaged: its checksum does not match");
  }
  ModelFile file{.version = Hex(checksum.substr(0, 6))};
  if (body.size() > kMaxBodyBytes || !file.model.ParseFromArray(body.data(), body.size())) {
    throw InvalidInput("the model file is damaged: its contents cannot be parsed");
  }
  Concerning("the model file is not valid", [&] { CheckModel(file.model); });
  return file;
}

ModelFile ReadModelFile(const std::filesystem::path& path) {
  return Concerning(path.string(), [&] { return ParseModel(ReadFile(path)); });
}

void WriteModelFile(const v1::Model& model, const std::filesystem::path& path) {
  CheckModel(model);
  WriteFileAtomically(path, SerialiseModel(model));
}

void CheckReplaceableByModel(const std::filesystem::path& path) {
  CheckWritable(path);
  std::string start(kMagic.size(), '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), start.size()).gcount());
  if (!kMagic.starts_with(start) && path.extension() != ".semscene") {
    throw InvalidInput("{}: this file is not a model, so it is left alone; choose another name",
                       path.string());
  }
}

std::filesystem::path BuiltInModelPath() {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
  return program.parent_path().parent_path() / "share/semscene/outdoor.semscene";
}

}  // namespace semscene
