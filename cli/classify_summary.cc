#include "cli/classify_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text.h"
#include "report/text_table.h"

namespace semscene::cli {
namespace {

std::string FormatLabelTable(const JobSummary& summary) {
  TextRows table;
  const auto add_line = [&](const std::string& name, size_t count) {
    if (count == 0) return;
    table.push_back({name, std::to_string(count), Percent(1.0 * count / summary.row_count)});
  };
  size_t none_count = 0;
  for (const auto& [label, count] : summary.label_counts) {
    if (label == kNoneLabel) {
      none_count = count;
    } else {
      add_line(Printable(label), count);
    }
  }
  add_line(std::string(kNoneLabel), none_count);
  add_line("failed", summary.error_row_count);
  return TextTable(table);
}

}  // namespace

void JobSummary::AddRow(const std::string& label) {
  ++row_count;
  ++(label.empty() ? error_row_count : label_counts[label]);
}

std::string FormatSummary(const JobSummary& summary) {
  std::string text = FormatLabelTable(summary);
  if (summary.confirmed_row_count > 0) {
    text += fmt::format("note: checked {} with new timestamps, and found the same results\n",
                        FormatCount(summary.confirmed_row_count, "file", "files"));
  }
  if (summary.missing_file_count > 0) {
    text += fmt::format("note: kept the rows of {}\n",
                        FormatCount(summary.missing_file_count, "file that no longer exists",
                                    "files that no longer exist"));
  }

  const size_t new_count =
      summary.result_count - summary.confirmed_row_count - summary.conflict_count;
  const double seconds = summary.duration.count();
  text += fmt::format("{} in {:.1f} s", FormatCount(new_count, "photo", "photos"), seconds);
  if (seconds >= 1) text += fmt::format(" ({:.0f}/s)", new_count / seconds);
  if (summary.row_count > new_count) {
    text += fmt::format(", after {} from earlier runs", summary.row_count - new_count);
  }
  text += fmt::format("; {} failed", summary.GetFailureCount());
  if (const std::string skipped = DescribeSkippedEntries(summary.skipped); !skipped.empty()) {
    text += "; " + skipped;
  }
  if (!summary.output_path.empty()) text += "; see " + Printable(summary.output_path);
  return text + "\n";
}

}  // namespace semscene::cli
