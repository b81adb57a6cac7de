#include "cli/classify_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <vector>

#include "base/text.h"
#include "cli/flags.h"
#include "report/gallery.h"

namespace semscene::cli {
namespace {

// Beyond these, the rows alone give the causes.
constexpr size_t kMostFailuresTold = 20;

// How a gallery is known to be ours to replace.
constexpr std::string_view kGalleryMark = "<!-- Made by semscene classify. -->\n";

void CheckGalleryIsOwn(const std::string& path) {
  CheckWritable(path);
  if (!std::filesystem::exists(path)) return;
  const std::string page = Concerning(path, [&] { return ReadFile(path); });
  if (!page.empty() && !page.ends_with(kGalleryMark)) {
    throw InvalidInput("{}: it exists, and is not a gallery that semscene made; choose another -o",
                       path);
  }
}

}  // namespace

ClassifyOutput::ClassifyOutput(const OutputFlags& flags, ProgressBar& bar)
    : path_(flags.path == "-" ? "" : flags.path), bar_(bar) {
  const std::string kind = flags.format.empty() ? LowerCaseExtension(path_) : "." + flags.format;
  is_gallery_ = kind == ".html";
  if (kind == ".csv" || is_gallery_) format_ = ResultFormat::kCsv;
  if (kind == ".jsonl") format_ = ResultFormat::kJsonLines;
  if (path_.empty()) return;
  if (format_ == ResultFormat::kTable) {
    throw InvalidInput(
        "{}: -o takes a .csv, .jsonl or .html file, or any name with --format csv or jsonl", path_);
  }
  if (is_gallery_) {
    CheckGalleryIsOwn(path_);
  } else if (std::error_code unreadable; std::filesystem::is_other(path_, unreadable)) {
    if (device_.emplace(path_, O_WRONLY).get() < 0) throw CannotWrite(path_);
  } else {
    CheckWritable(std::filesystem::weakly_canonical(path_));
  }
}

void ClassifyOutput::Open(const v1::ModelInfo& model, Shard shard, PhotoList& photos) {
  model_ = model;
  if (!path_.empty() && !device_) {
    file_.emplace(is_gallery_ ? path_ + ".partial" : path_, format_, model, shard, photos);
  }
  opened_ = std::chrono::steady_clock::now();
}

void ClassifyOutput::Write(std::span<const PhotoResult> results) {
  if (file_) {
    file_->Append(results);
  } else if (!results.empty()) {
    Print(results);
  }
  result_count_ += results.size();
  for (const auto& [path, response] : results) {
    if (response.has_error()) ReportFailure(path, response.error().message());
  }
}

void ClassifyOutput::ReportFailure(const std::string& path, const std::string& error_message) {
  if (format_ != ResultFormat::kTable && reported_failure_count_++ >= kMostFailuresTold) return;
  bar_.Clear();
  ReportFailures({Printable(path + ": " + error_message)});
}

void ClassifyOutput::Print(std::span<const PhotoResult> results) {
  std::string text = result_count_ == 0 ? FormatHeader(format_, model_) : "";
  for (const auto& [path, response] : results) {
    text += FormatRow(format_, model_, path, response);
    summary_.AddRow(response.has_error() ? "" : response.label());
  }
  const int fd = device_ ? device_->get() : STDOUT_FILENO;
  bar_.Clear();
  if (!WriteAll(fd, text)) throw CannotWrite(device_ ? path_ : "standard output");
}

JobSummary ClassifyOutput::Finish(int threads, const SkippedEntries& skipped) {
  file_ ? FinishFile(threads) : Print({});
  summary_.result_count = result_count_;
  summary_.skipped = skipped;
  summary_.output_path = path_;
  summary_.duration = std::chrono::steady_clock::now() - opened_;
  bar_.Clear();
  if (summary_.row_count != 1 || file_ || !DescribeSkippedEntries(skipped).empty()) {
    fmt::print(stderr, "{}{}", file_ ? "" : "\n", FormatSummary(summary_));
  }
  return summary_;
}

void ClassifyOutput::FinishFile(int threads) {
  file_->Finish();
  // The file is read back because its rows may have been edited, replaced or removed.
  std::vector<GalleryPhoto> gallery_photos;
  file_->ForEachRow([&](const ResultRow& row) {
    summary_.AddRow(row.label);
    if (is_gallery_) gallery_photos.push_back({row.path, row.label, row.error, row.confidence});
  });
  summary_.confirmed_row_count = file_->confirmed_row_count();
  summary_.missing_file_count = file_->missing_file_count();
  summary_.conflict_count = file_->conflicting_paths().size();
  bar_.Clear();
  for (const std::string& path : file_->conflicting_paths()) {
    ReportFailures({Printable(path) + ": the photo has changed, but its row was edited and is "
                                      "kept; remove the row to classify the photo again"});
  }
  if (!is_gallery_) return;

  const std::string page = GalleryHtml(model_, std::move(gallery_photos), threads, bar_.callback());
  CheckGalleryIsOwn(path_);
  WriteFileAtomically(path_, page + std::string(kGalleryMark));
  file_->Remove();
}

}  // namespace semscene::cli
