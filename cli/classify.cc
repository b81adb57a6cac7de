#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "cli/classify_output.h"
#include "cli/classify_summary.h"
#include "cli/connection.h"
#include "client/batch.h"
#include "core/image/image_file.h"

namespace semscene::cli {
namespace {

struct ClassifyFlags {
  std::vector<std::string> inputs;
  ConnectionFlags connection;
  OutputFlags output;
  std::string shard = "0/1";
  double allowed_percent = 0;
  int connections = BatchOptions().connections;
  int retry_seconds = BatchOptions().retry_for / std::chrono::seconds(1);
};

void HandleSignals() {
  if (getpid() != 1) return;
  // A container's first process is deaf to signals that it has no handler for.
  for (const int stop : {SIGINT, SIGTERM}) std::signal(stop, [](int got) { _exit(128 + got); });
}

// Each worker in this process takes time and memory to start, so a few photos get only a few.
size_t MostPhotos(const std::vector<std::string>& inputs) {
  const bool open_ended = std::ranges::any_of(inputs, [](const std::string& input) {
    std::error_code unreadable;
    return input == "-" || std::filesystem::is_directory(input, unreadable);
  });
  return open_ended ? SIZE_MAX : inputs.size();
}

Error AddResumeAdvice(const Error& error, size_t row_count, const v1::ModelInfo& model) {
  const std::string condition =
      error.code() != ErrorCode::kUnavailable
          ? ""
          : fmt::format(
                " on a server with version {} of the model \"{}\"; if that model was replaced, "
                "restore it or choose another -o",
                model.version(), model.name());
  return {error.code(), "{}. {} rows are saved, and the same command resumes the job{}",
          error.what(), row_count, condition};
}

int RunClassify(ClassifyFlags flags) {
  HandleSignals();
  const Shard shard = Shard::Parse(flags.shard);
  ProgressBar bar;
  PhotoList photos;
  ClassifyOutput output(flags.output, bar);
  const int threads = flags.connection.workers;
  std::error_code ignored;
  // An existing job may have any number of photos to repeat.
  const size_t most_photos =
      std::filesystem::exists(flags.output.path, ignored) ? SIZE_MAX : MostPhotos(flags.inputs);
  flags.connection.workers = std::min<size_t>(threads, (most_photos - 1) / 16 + 1);
  if (flags.connection.servers.empty())
    flags.connections = std::max(flags.connections, threads / 8);
  const Connection connection(flags.connection);
  output.Open(connection.model(), shard, photos);
  const size_t repeated_count = photos.state().listed;
  const size_t skipped_row_count = output.GetRowCount() - repeated_count;
  photos.Start(flags.inputs, shard);

  const BatchOptions options{
      .connections = static_cast<int>(std::min<size_t>(flags.connections, most_photos)),
      .retry_for = std::chrono::seconds(flags.retry_seconds),
      .read_image = ReadImageForRequest,
      .notify = [&](const std::string& news) {
        bar.Clear();
        fmt::print(stderr, "note: {}\n", Printable(news));
      }};
  const Progress progress = bar.callback();
  try {
    ClassifyPhotos(connection.servers(), connection.model(), photos, options, [&](auto results) {
      output.Write(results);
      const PhotoList::State list = photos.state();
      const size_t total = list.complete ? skipped_row_count + list.listed : 0;
      if (progress) progress("classifying", skipped_row_count + output.result_count(), total);
    });
  } catch (const Error& error) {
    if (!output.is_resumable() || output.GetRowCount() == 0) throw;
    throw AddResumeAdvice(error, output.GetRowCount(), connection.model());
  }
  const SkippedEntries skipped = photos.GetSkippedEntries();
  // A list of new files, such as that of `find -mtime -1`, may be empty.
  const bool allows_no_input = output.is_resumed() && flags.inputs == std::vector<std::string>{"-"};
  if (const PhotoList::State list = photos.state();
      list.listed + list.passed_over == repeated_count && !allows_no_input) {
    std::ranges::replace(flags.inputs, std::string("-"), "the list on standard input");
    const std::string skipped_text = DescribeSkippedEntries(skipped);
    throw InvalidInput("found no photos in {}{}{}", fmt::join(flags.inputs, ", "),
                       skipped_text.empty() ? "" : "; ", skipped_text);
  }
  const JobSummary summary = output.Finish(threads, skipped);
  const bool is_acceptable =
      100.0 * summary.GetFailureCount() <= flags.allowed_percent * summary.row_count;
  return is_acceptable ? kSuccess : kSomeImagesFailed;
}

}  // namespace

Action Classify(CLI::App& command) {
  const auto flags = std::make_shared<ClassifyFlags>();
  command
      .add_option("paths", flags->inputs,
                  "Photos, folders to search for photos, and - for a list on standard input")
      ->type_name("PATH")
      ->required();
  command
      .add_option("-o,--output", flags->output.path,
                  "Write a .csv, a .jsonl or an .html gallery; resumes an existing job")
      ->type_name("FILE");
  command.add_option("--format", flags->output.format, "(default: by -o's extension, or a table)")
      ->check(CLI::IsMember({"table", "csv", "jsonl"}));
  command.add_option("--shard", flags->shard, "Do one of N parts of the job; I is from 0 to N-1")
      ->type_name("I/N");
  command
      .add_option("--allow-failures", flags->allowed_percent,
                  "Exit with 0 if at most this share of the photos fail")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.0, 100.0).description(""));
  flags->connection.Declare(command);
  command.add_option("--connections", flags->connections, "Connections to each server's address")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""))
      ->capture_default_str();
  command
      .add_option("--retry-for", flags->retry_seconds,
                  "Stop when no server has answered for this long")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  return [flags] { return RunClassify(*flags); };
}

}  // namespace semscene::cli
