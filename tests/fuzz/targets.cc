#include "fuzz/targets.h"

#include <isa-l/crc.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/sha256.h"
#include "base/text.h"
#include "core/description/mask.h"
#include "core/description/messages.h"
#include "core/image/byte_reader.h"
#include "core/image/decode.h"
#include "core/model/model.h"
#include "trainer/data/label_file.h"
#include "trainer/data/shapes/readers.h"
#include "trainer/data/vocabulary_file.h"
#include "trainer/weights/safetensors.h"

namespace semscene::test {
namespace {

void Expect(bool holds, const char* contract) {
  if (!holds) throw std::logic_error(contract);
}

// For the parsers that take a path.
std::string AsFile(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

// Mends the checksums of a PNG's chunks, so that a change reaches what lies behind them.
std::string WithPngChecksums(std::string_view bytes) {
  std::string file(bytes);
  for (size_t at = kPngSignature.size();
       bytes.starts_with(kPngSignature) && at + 12 <= bytes.size();) {
    const size_t covered = 4 + ByteReader(bytes.substr(at), "PNG").BigEndian(4);
    if (at + covered + 8 > bytes.size()) break;
    const uint32_t checksum = crc32_gzip_refl(0, Unsigned(bytes) + at + 4, covered);
    at += covered + 4;
    for (const int shift : {24, 16, 8, 0}) file[at++] = checksum >> shift;
  }
  return file;
}

void FeedImage(std::string_view changed) {
  const std::string bytes = WithPngChecksums(changed);
  // The smaller side sends even small JPEGs to the reader of DC coefficients.
  const int side = bytes.size() % 2 == 0 ? 2 : 48;
  Expect(DecodeMemoryBytes(bytes, side) <= kMaxDecodeBytes, "the memory is within its limit");
  const DecodedImage decoded = DecodeImageContent(bytes, side);
  const Image& image = decoded.image;
  Expect(image.size.area() > 0 && image.pixels.size() == 3 * image.size.area() &&
             image.size.width < 2 * side * decoded.tile_count && image.size.height < 2 * side,
         "the image has the size asked for");
}

void ExpectValid(const ConceptMap& map) {
  Expect(std::max(map.rows, map.cols) <= kMaxMaskSide &&
             std::cmp_equal(map.cells.size(), map.rows * map.cols),
         "the mask is a bounded grid");
}

void FeedMask(std::string_view changed) {
  const std::string bytes = WithPngChecksums(changed);
  v1::Vocabulary vocabulary;
  vocabulary.add_concepts("thing");
  for (int id = 1; id < 20; ++id) vocabulary.add_labels()->set_mask_value(id);
  ExpectValid(DecodeMask(bytes, vocabulary, DecodeLabelImage(bytes).full_size));
}

void Paint(const DrawingFile& file) {
  for (const Drawing& drawing : file.drawings) {
    const auto concept_of = [](const std::string& label) -> uint8_t {
      Expect(!label.empty() && label == Printable(label), "a label is printable text");
      return 0;
    };
    ExpectValid(
        Rasterise(drawing, drawing.size.area() > 0 ? drawing.size : Size{64, 48}, concept_of));
  }
}

void FeedCsv(std::string_view bytes) {
  const std::string file = AsFile(bytes);
  if (bytes.contains("path")) {
    PhotosByClass by_class;
    std::vector<std::string> notes;
    AddLabelFile(file, by_class, notes);
    Expect(!by_class.empty() && !by_class.contains(""), "the photos have classes");
    return;
  }
  const v1::Vocabulary vocabulary = ReadVocabulary(file);
  for (const v1::VocabularyLabel& label : vocabulary.labels()) {
    Expect(label.concept_id() < vocabulary.concepts_size(), "a label's concept exists");
  }
  Expect(v1::Vocabulary().ParseFromString(vocabulary.SerializeAsString()), "it can be saved");
}

// Mends the header's length and checksum, so that a change reaches the checks behind them. A model
// that passes those must be able to score its own training images.
void FeedModel(std::string_view bytes) {
  constexpr size_t kHeaderBytes = 16 + kSha256Bytes;
  std::string file(bytes);
  if (file.size() > kHeaderBytes) {
    const uint32_t length = file.size() - kHeaderBytes;
    file.replace(12, sizeof length, reinterpret_cast<const char*>(&length), sizeof length);
    file.replace(16, kSha256Bytes, Sha256(bytes.substr(kHeaderBytes)));
  }
  ModelFile parsed = ParseModel(file);
  const Description photo = StoredDescription(parsed.model.images(0));
  const Model model(std::move(parsed));
  const Prediction prediction = model.Predict(photo);
  Expect(prediction.best >= 0 && prediction.best < model.data().classes_size(), "it picks a class");
  for (const float probability : prediction.probabilities) {
    Expect(probability >= 0 && probability <= 1, "its probabilities are probabilities");
  }
}

}  // namespace

bool FeedParser(std::string_view target, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"image", FeedImage},
      {"jpeg", FeedImage},
      {"heif", FeedImage},
      {"jxl", FeedImage},
      {"raw", FeedImage},
      {"mask", FeedMask},
      {"json", [](std::string_view text) { Paint(ParseJsonDrawings(text)); }},
      {"xml", [](std::string_view text) { Paint(ParseXmlDrawing(text, "no/such/folder")); }},
      {"csv", FeedCsv},
      {"safetensors", [](std::string_view file) { ParseSafetensors(file); }},
      {"model", FeedModel}};
  try {
    targets.at(target)(bytes);
    return true;
  } catch (const Error& error) {
    Expect(IsUtf8(error.what()), "a message is valid text");
    return false;
  }
}

}  // namespace semscene::test
