// Results as lines of text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "semscene/v1/service.pb.h"

namespace semscene {

enum class ResultFormat { kTable, kCsv, kJsonLines };

// What comes before the rows, with its newline; empty for JSON Lines.
std::string FormatHeader(ResultFormat format, const v1::ModelInfo& model);

// One photo's row, with its newline.
std::string FormatRow(ResultFormat format, const v1::ModelInfo& model, const std::string& path,
                      const v1::ClassifyResponse& result);

// The start of every CSV or JSON Lines row of `path`, up to the end of the path.
std::string FormatRowPrefix(ResultFormat format, const std::string& path);

// What a row says, less the figures for each class.
struct ResultRow {
  std::string path;
  std::string label;  // Empty if the photo failed.
  std::string error;  // Empty if there is a label: text beside a label is a user's note.
  float confidence = 0;
};

// Reads back what FormatRow() wrote as CSV or JSON Lines, also after a user has edited its values.
// Nothing if `text` is not such a row. For speed, it does not check the JSON after `confidence`.
std::optional<ResultRow> ParseRow(ResultFormat format, const v1::ModelInfo& model,
                                  std::string_view text);

struct DetailedRow : ResultRow {
  std::vector<float> probabilities;  // In class order. Empty for an error row.
  // False if the row was evidently edited: it has a note, or its label contradicts its figures.
  bool is_canonical = false;
};

// ParseRow() for the whole of `text`.
std::optional<DetailedRow> ParseDetailedRow(ResultFormat format, const v1::ModelInfo& model,
                                            std::string_view text);

}  // namespace semscene
