#include <fmt/format.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/standard_streams.h"

namespace semscene::cli {
namespace {

struct Command {
  const char* name;
  Action (*declare)(CLI::App&);
  const char* summary;
};

constexpr Command kCommands[] = {
    {"classify", Classify, "Print the scene of each photo"},
    {"explain", Explain, "Show why a photo gets its label"},
    {"serve", Serve, "Serve models over gRPC and HTTP"},
    {"train", Train, "Train a model on a folder for each class"},
    {"evaluate", Evaluate, "Measure a model on a folder for each class"},
    {"compare", Compare, "Repeat the paper's comparison of methods, with ours beside them"},
    {"inspect", Inspect, "Show what a model holds"},
};

std::string DescribeParseError(const CLI::App* app, const CLI::Error& error) {
  std::vector<std::string> unexpected = app->remaining(/*recurse=*/true);
  std::erase(unexpected, "--");
  const std::vector<std::string> before_subcommand = app->remaining();
  if (!before_subcommand.empty() && !before_subcommand.front().starts_with('-')) {
    return fmt::format("error: unknown subcommand \"{}\"; expected one of: {}\n",
                       Printable(before_subcommand.front()),
                       fmt::join(std::views::transform(kCommands, &Command::name), ", "));
  }
  // A mistyped flag is the cause when the right one is then missing.
  for (const std::string& word : unexpected) {
    if (word.starts_with("--")) {
      return fmt::format("error: there is no flag {}; see --help\n", Printable(word));
    }
  }
  // CLI11's own message lists them in reverse order.
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    return fmt::format("error: unexpected arguments: {}; see --help\n",
                       Printable(fmt::to_string(fmt::join(unexpected, " "))));
  }
  return fmt::format("error: {}; see --help\n", error.what());
}

int Run(int argc, char** argv) {
  ReserveStandardDescriptors();
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on file size is an error like a full disk.
  CLI::App app("Scene classification by look, objects and their relations.", "semscene");
  app.set_version_flag("--version", "semscene " SEMSCENE_VERSION);
  app.require_subcommand(0, 1);
  app.failure_message(DescribeParseError);
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : kCommands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    actions[subcommand] = command.declare(*subcommand);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kCouldNotRun;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kCouldNotRun;
  }
  spdlog::drop_all();  // The default logger writes to standard output, which is for results.
  spdlog::set_default_logger(spdlog::stderr_color_mt(""));
  spdlog::set_level(spdlog::level::warn);
  IgnoreStandardErrorFailures();  // After the logger, which needs fileno(stderr) to choose colors.
  return actions.at(app.get_subcommands().front())();
}

}  // namespace
}  // namespace semscene::cli

int main(int argc, char** argv) try {
  return semscene::cli::Run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", semscene::Printable(error.what()).c_str());
  return semscene::cli::kCouldNotRun;
}
