#include <CLI/CLI.hpp>
#include <chrono>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "cli/connection.h"
#include "cli/output_file.h"
#include "core/image/image_file.h"
#include "report/explanation.h"
#include "report/json.h"

namespace semscene::cli {
namespace {

struct ExplainFlags {
  std::filesystem::path photo;
  ConnectionFlags connection;
  std::string output;
  std::optional<std::chrono::milliseconds> timeout;
};

std::string ExplanationFile(const ExplainFlags& flags, std::string_view image,
                            const v1::ClassifyResponse& response) {
  const std::string extension = LowerCaseExtension(flags.output);
  const std::string name = flags.photo.filename();
  if (extension == ".png") return ExplanationPng(name, image, response);
  if (extension == ".html") return ExplanationHtml(name, image, response);
  return ToJson(response);
}

int RunExplain(ExplainFlags flags) {
  if (!flags.output.empty()) {
    CheckOutput(flags.output, {".png", ".html", ".json"}, v1::ClassifyResponse());
  }
  const std::string path = flags.photo;
  v1::ClassifyRequest request;
  request.set_image(Concerning(path, [&] { return ReadImageForRequest(path); }));
  request.mutable_details()->set_explanation(true);

  flags.connection.workers = 1;  // Each takes time to start, and there is one photo.
  const Connection connection(flags.connection);
  request.set_model(connection.model().name());
  const auto response =
      Concerning(path, [&] { return connection.client().Classify(request, flags.timeout); });

  fmt::print("{}", ExplanationText(path, response));
  if (!flags.output.empty()) {
    WriteFileAtomically(flags.output, ExplanationFile(flags, request.image(), response));
  }
  return kSuccess;
}

}  // namespace

Action Explain(CLI::App& command) {
  const auto flags = std::make_shared<ExplainFlags>();
  command.add_option("photo", flags->photo, "An image file")->type_name("PHOTO")->required();
  flags->connection.Declare(command);
  command.remove_option(command.get_option("--workers"));
  command.add_option("-o,--output", flags->output, "Also write a .png, .html or .json file")
      ->type_name("FILE");
  command
      .add_option_function<int>(
          "--timeout", [flags](int seconds) { flags->timeout = std::chrono::seconds(seconds); },
          "Time allowed for the response (default: 30, plus 8 for each MB of the image)")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 1'000'000).description(""));
  return [flags] { return RunExplain(*flags); };
}

}  // namespace semscene::cli
