#include "client/result_format.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/sha256.h"
#include "base/text.h"

namespace semscene {
namespace {

// With more classes than this, the table names each photo's likeliest three in place of columns.
constexpr int kMostClassColumns = 8;

bool LooksLikeFormula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t\r").contains(text.front());
}

std::string CsvCell(std::string text) {
  if (LooksLikeFormula(text)) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string FormatCsvPath(const std::string& path) {
  // "./" keeps such a path text in a spreadsheet, and still a path.
  return CsvCell((LooksLikeFormula(path) ? "./" : "") + path);
}

std::string GetJsonPath(const std::string& path) { return IsUtf8(path) ? path : Printable(path); }

std::string CsvRow(const v1::ModelInfo& model, const std::string& path,
                   const v1::ClassifyResponse& result) {
  std::string row = FormatCsvPath(path) + ",";
  if (result.has_error()) {
    return row + std::string(model.classes_size() + 2, ',') +
           CsvCell(Printable(result.error().message()));
  }
  row += fmt::format("{},{:.4f},", CsvCell(result.label()), result.confidence());
  for (const auto& score : result.classes()) row += fmt::format("{:.4f},", score.probability());
  return row;
}

std::string JsonRow(const std::string& path, const v1::ClassifyResponse& result) {
  const auto rounded = [](double value) { return std::round(value * 1e6) / 1e6; };
  nlohmann::ordered_json row{{"path", GetJsonPath(path)}};
  if (!IsUtf8(path)) row["path_hex"] = Hex(path);
  if (result.has_error()) {
    row["error"] = result.error().message();
    return row.dump();
  }
  row["label"] = result.label();
  row["confidence"] = rounded(result.confidence());
  for (const v1::ClassScore& score : result.classes()) {
    row["probabilities"][score.name()] = rounded(score.probability());
    row["scores"][score.name()] = rounded(score.score());
  }
  row["model"] = result.model();
  row["model_version"] = result.model_version();
  return row.dump();
}

// Splits one RFC 4180 record. Returns nullopt for a misplaced or unbalanced quote.
std::optional<std::vector<std::string>> SplitCsvRow(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  std::vector<std::string> cells;
  for (;; text.remove_prefix(1)) {
    std::string& cell = cells.emplace_back();
    if (!text.starts_with('"')) {
      cell = text.substr(0, text.find_first_of(",\""));
      text.remove_prefix(cell.size());
    } else {
      for (bool is_open = true; is_open;) {
        const size_t quote = text.find('"', 1);
        if (quote == std::string_view::npos) return std::nullopt;
        cell += text.substr(1, quote - 1);
        text.remove_prefix(quote + 1);
        is_open = text.starts_with('"');
        if (is_open) cell += '"';
      }
    }
    if (text.empty()) return cells;
    if (!text.starts_with(',')) return std::nullopt;
  }
}

// Makes `label` and `error` exclusive, and checks that the label is that of the top class.
void NormalizeRow(const v1::ModelInfo& model, DetailedRow& row) {
  if (row.label.empty()) {
    row.is_canonical &= !row.error.empty() && row.probabilities.empty();
    if (row.error.empty()) row.error = "the label was removed";
    return;
  }
  const size_t index = std::ranges::find(model.classes(), row.label) - model.classes().begin();
  row.is_canonical &=
      row.error.empty() && std::cmp_equal(row.probabilities.size(), model.classes_size()) &&
      (row.label == kNoneLabel ||
       (index < row.probabilities.size() && row.probabilities[index] == row.confidence));
  row.error.clear();
}

std::optional<DetailedRow> ParseCsvRow(const v1::ModelInfo& model, std::string_view text) {
  const std::optional<std::vector<std::string>> cells = SplitCsvRow(text);
  if (!cells || cells->size() != model.classes_size() + size_t{4}) return std::nullopt;
  // A line end outside the path means that a pair of stray quotes has joined several rows.
  const auto has_newline = [](const std::string& cell) { return cell.contains('\n'); };
  if (std::ranges::any_of(std::span(*cells).subspan(1), has_newline)) return std::nullopt;

  DetailedRow row{{.path = cells->front(), .label = (*cells)[1], .error = cells->back()}};
  if (row.label.starts_with('\'') && LooksLikeFormula(row.label.substr(1))) row.label.erase(0, 1);
  row.is_canonical = absl::SimpleAtof((*cells)[2], &row.confidence) != row.label.empty();
  for (const std::string& cell : std::span(*cells).subspan(3, model.classes_size())) {
    if (float value = 0; absl::SimpleAtof(cell, &value)) row.probabilities.push_back(value);
  }
  NormalizeRow(model, row);
  return row;
}

std::optional<DetailedRow> ParseJsonRow(const v1::ModelInfo& model, std::string_view text) try {
  const auto json = nlohmann::json::parse(text);
  DetailedRow row{{.path = json.at("path"),
                   .label = json.value("label", ""),
                   .error = json.value("error", ""),
                   .confidence = json.value("confidence", 0.0F)}};
  if (json.contains("path_hex")) row.path = absl::HexStringToBytes(json.value("path_hex", ""));
  if (const auto probabilities = json.find("probabilities"); probabilities != json.end()) {
    for (const std::string& name : model.classes()) {
      if (probabilities->contains(name)) row.probabilities.push_back(probabilities->at(name));
    }
  }
  row.is_canonical = json.size() - json.count("path_hex") == (row.label.empty() ? 2 : 7);
  NormalizeRow(model, row);
  return row;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

size_t LabelWidth(const v1::ModelInfo& model) {
  size_t width = std::string_view("(error)").size();
  for (const std::string& name : model.classes()) width = std::max(width, DisplayWidth(name));
  return width;
}

size_t ColumnWidth(const std::string& name) { return std::max<size_t>(DisplayWidth(name), 5); }

std::string TableHeader(const v1::ModelInfo& model) {
  std::string header = fmt::format("{:<{}}  ", "label", LabelWidth(model));
  if (model.classes_size() > kMostClassColumns) return header + "path (likeliest classes)";
  for (const std::string& name : model.classes()) {
    header += fmt::format("{:>{}}  ", Printable(name), ColumnWidth(name));
  }
  return header + "path";
}

std::string TableRow(const v1::ModelInfo& model, const std::string& path,
                     const v1::ClassifyResponse& result) {
  const bool failed = result.has_error();
  std::string row =
      fmt::format("{:<{}}  ", failed ? "(error)" : Printable(result.label()), LabelWidth(model));
  for (int i = 0; i < model.classes_size() && model.classes_size() <= kMostClassColumns; ++i) {
    row += fmt::format("{:>{}}  ",
                       failed ? "-" : fmt::format("{:.3f}", result.classes(i).probability()),
                       ColumnWidth(model.classes(i)));
  }
  row += Printable(path);
  if (failed || model.classes_size() <= kMostClassColumns) return row;

  std::vector<v1::ClassScore> top(3);
  std::ranges::partial_sort_copy(result.classes(), top, std::greater(), &v1::ClassScore::score,
                                 &v1::ClassScore::score);
  for (const v1::ClassScore& score : top) {
    row += fmt::format("{}{} {:.3f}", &score == top.data() ? " (" : ", ", Printable(score.name()),
                       score.probability());
  }
  return row + ")";
}

}  // namespace

std::string FormatHeader(ResultFormat format, const v1::ModelInfo& model) {
  if (format == ResultFormat::kJsonLines) return "";
  if (format == ResultFormat::kTable) return TableHeader(model) + "\n";
  std::string header = "path,label,confidence,";
  for (const std::string& name : model.classes()) header += CsvCell("p_" + name) + ",";
  return header + "error\n";
}

std::string FormatRow(ResultFormat format, const v1::ModelInfo& model, const std::string& path,
                      const v1::ClassifyResponse& result) {
  if (format == ResultFormat::kJsonLines) return JsonRow(path, result) + "\n";
  if (format == ResultFormat::kTable) return TableRow(model, path, result) + "\n";
  return CsvRow(model, path, result) + "\n";
}

std::string FormatRowPrefix(ResultFormat format, const std::string& path) {
  if (format == ResultFormat::kCsv) return FormatCsvPath(path) + ",";
  return R"({"path":)" + nlohmann::json(GetJsonPath(path)).dump() + ",";
}

std::optional<ResultRow> ParseRow(ResultFormat format, const v1::ModelInfo& model,
                                  std::string_view text) {
  // Parsing the figures would take most of the time.
  const size_t figures = text.find(R"(,"probabilities":)");
  if (format == ResultFormat::kJsonLines && figures != std::string_view::npos) {
    auto row = ParseJsonRow(model, std::string(text.substr(0, figures)) + "}");
    if (row && !row->label.empty()) return row;
  }
  return ParseDetailedRow(format, model, text);
}

std::optional<DetailedRow> ParseDetailedRow(ResultFormat format, const v1::ModelInfo& model,
                                            std::string_view text) {
  return format == ResultFormat::kCsv ? ParseCsvRow(model, text) : ParseJsonRow(model, text);
}

}  // namespace semscene
