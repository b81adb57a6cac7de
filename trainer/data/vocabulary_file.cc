#include "trainer/data/vocabulary_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iterator>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "core/description/concept_map.h"
#include "core/description/mask.h"
#include "trainer/data/csv_table.h"
#include "trainer/data/shapes/drawing.h"
#include "trainer/data/text_file.h"

namespace semscene {
namespace {

int WholeNumber(const std::string& cell, std::string_view what, int most) {
  const double value = NumberOrNan(cell);  // A spreadsheet may write 7 as 7.0.
  if (!(value >= 0 && value <= most && value == std::floor(value))) {
    throw InvalidInput("the {} \"{}\" is not a whole number from 0 to {}", what, Printable(cell),
                       most);
  }
  return static_cast<int>(value);
}

// From #rrggbb, or from three numbers with anything between them.
int ColourValue(std::string cell) {
  int rgb = 0;
  if (const char* end = cell.data() + cell.size();
      cell.size() == 7 && cell[0] == '#' && cell[1] != '-' &&
      std::from_chars(&cell[1], end, rgb, 16).ptr == end) {
    return kColourMaskValue + rgb;
  }
  const std::string typed = Printable(cell);
  std::ranges::replace_if(cell, [](char c) { return std::strchr(",;()[]", c) != nullptr; }, ' ');
  std::istringstream words(cell);
  const std::vector<std::string> parts(std::istream_iterator<std::string>(words), {});
  if (parts.size() != 3) {
    throw InvalidInput("the colour \"{}\" is not like #80c0ff or 128 192 255", typed);
  }
  for (const std::string& part : parts) rgb = rgb << 8 | WholeNumber(part, "colour value", 255);
  return kColourMaskValue + rgb;
}

int ConceptId(const std::string& name, v1::Vocabulary& vocabulary) {
  if (name.empty()) return -1;
  const int id = std::ranges::find(vocabulary.concepts(), FoldedName(name), FoldedName) -
                 vocabulary.concepts().begin();
  if (id == kMaxConcepts) throw InvalidInput("there are more than {} concepts", kMaxConcepts);
  if (id == vocabulary.concepts_size()) vocabulary.add_concepts(name);
  return id;
}

void AddLabel(const std::string& name, int mask_value, int concept_id, v1::Vocabulary& vocabulary) {
  v1::VocabularyLabel label;
  label.set_name(name);
  label.set_mask_value(mask_value);
  label.set_concept_id(concept_id);
  for (const v1::VocabularyLabel& other : vocabulary.labels()) {
    if (other.concept_id() == label.concept_id()) continue;
    if (label.mask_value() >= 0 && label.mask_value() == other.mask_value()) {
      throw InvalidInput(
          "its {} already has another concept",
          mask_value < kColourMaskValue ? fmt::format("id {}", mask_value) : "colour");
    }
  }
  *vocabulary.add_labels() = std::move(label);
}

void AddRow(std::map<std::string, std::string> cells, std::map<std::string, int>& concept_of_label,
            v1::Vocabulary& vocabulary) {
  for (auto& [column, cell] : cells) cell = std::string(Trimmed(cell));
  const std::string label = Printable(TidyName(cells["label"]));
  const int id = ConceptId(
      cells.contains("concept") ? Printable(TidyName(cells["concept"])) : label, vocabulary);
  if (!label.empty() && concept_of_label.emplace(FoldedName(label), id).first->second != id) {
    throw InvalidInput("the label \"{}\" already has another concept", label);
  }
  std::string colour = cells["colour"];
  if (colour.empty()) colour = Trimmed(cells["r"] + ' ' + cells["g"] + ' ' + cells["b"]);
  AddLabel(label, cells["id"].empty() ? -1 : WholeNumber(cells["id"], "id", 0xffff), id,
           vocabulary);
  if (!colour.empty()) AddLabel(label, ColourValue(colour), id, vocabulary);
}

}  // namespace

v1::Vocabulary ReadVocabulary(const std::filesystem::path& path) {
  return Concerning(path.string(), [&] {
    v1::Vocabulary vocabulary;
    const std::vector<CsvColumn> columns = {{"label", true, {"name", "class"}},
                                            {"concept", false, {"concepts"}},
                                            {"id", false, {"index"}},
                                            {"colour", false, {"color", "rgb"}},
                                            {"r", false, {"red"}},
                                            {"g", false, {"green"}},
                                            {"b", false, {"blue"}}};
    std::map<std::string, int> concept_of_label;
    for (const CsvRow& row : ParseCsvTable(ReadTextFile(path).text, columns)) {
      Concerning(fmt::format("row {}", row.line),
                 [&] { AddRow(row.cells, concept_of_label, vocabulary); });
    }
    if (vocabulary.concepts().empty()) throw InvalidInput("it names no concept");
    return vocabulary;
  });
}

}  // namespace semscene
