#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "base/text.h"
#include "cli/flags.h"
#include "server/log.h"
#include "server/server.h"
#include "server/ticker.h"

namespace semscene::cli {
namespace {

// Long enough for a load balancer to notice that the server is not ready.
constexpr double kPublicDrainSeconds = 5;

struct ServeFlags {
  ServerOptions server{.http = "127.0.0.1:8080"};
  std::vector<std::string> models{""};
  std::optional<double> drain_seconds;
  std::string log_format = "text";
  std::string log_level = "info";
};

// Reloads on SIGHUP. Returns any other of `signals`, or 0 at the deadline.
int AwaitSignal(const sigset_t& signals, Server& server, Clock::time_point deadline) {
  while (Clock::now() < deadline) {
    const auto left = deadline - Clock::now();
    const timespec timeout{.tv_sec = left / std::chrono::seconds(1),
                           .tv_nsec = (left % std::chrono::seconds(1)).count()};
    const int signal = sigtimedwait(&signals, nullptr, &timeout);
    if (signal == SIGHUP) {
      server.Reload();
    } else if (signal > 0) {
      return signal;
    }
  }
  return 0;
}

void ServeUntilSignal(const ServeFlags& flags) {
  // Blocked before any thread starts, so that only AwaitSignal() sees them.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);  // Losing the log's reader is no reason to stop serving.

  Server server(flags.server);
  const int signal = AwaitSignal(signals, server, Clock::time_point::max());
  const double delay = flags.drain_seconds.value_or(server.is_public() ? kPublicDrainSeconds : 0);
  server.Drain();
  if (signal == SIGTERM && delay > 0) {
    spdlog::info("not ready; serving for {} s more, or until another signal", delay);
    AwaitSignal(signals, server, Clock::now() + ToDuration(delay));
  }
  spdlog::info("stopping");
}

int RunServe(ServeFlags flags) {
  const bool json = flags.log_format == "json";
  SetUpLog(json ? LogFormat::kJson : LogFormat::kText, flags.log_level);
  for (const std::string& model : flags.models) flags.server.models.push_back(ModelPath(model));
  if (AsciiLowerCase(flags.server.http) == "off") flags.server.http.clear();
  try {
    ServeUntilSignal(flags);
  } catch (const std::exception& error) {
    if (!json) throw;
    spdlog::error("{}", error.what());
    return kCouldNotRun;
  }
  return kSuccess;
}

// An empty value, as from a shell variable that is not set, must not turn a protection off.
const CLI::Validator kNotEmpty(
    [](const std::string& value) { return value.empty() ? "the value is empty" : ""; }, "");

void DeclareAccess(CLI::App& command, AccessOptions& access) {
  const auto file = [&](const char* name, std::filesystem::path& path, const char* help) {
    command.add_option(name, path, help)->type_name("FILE")->check(kNotEmpty);
  };
  file("--token-file", access.token_file, "Callers must send one of its lines as a bearer token");
  file("--tls-cert", access.tls_cert, "The certificate chain, in PEM; turns on TLS for both ports");
  file("--tls-key", access.tls_key, "Its private key");
  file("--tls-client-ca", access.tls_client_ca,
       "Callers need a certificate signed by one of these");
  command.add_flag("--allow-anonymous", access.allow_anonymous,
                   "Listen beyond loopback with no token or client certificates");
}

void DeclareLimits(CLI::App& command, ServeFlags& flags) {
  const auto number = [&](const char* name, auto& value, const char* unit, double least,
                          const char* help) {
    return command.add_option(name, value, help)
        ->type_name(unit)
        ->check([least](const std::string& typed) {
          return CLI::Range(least, 1e6)(typed).empty()
                     ? ""
                     : fmt::format(
                           "\"{}\", from the flag or its SEMSCENE_ variable, is not a number from "
                           "{} to a million",
                           Printable(typed), least);
        });
  };
  number("--max-queue", flags.server.max_queue, "N", 1,
         "Images that may await a worker (default: 128 for each worker, at least 512)");
  number("--max-request-memory", flags.server.max_request_megabytes, "MB", 80,
         "Memory for requests that are arriving or waiting")
      ->capture_default_str();
  number("--max-connection-age", flags.server.max_connection_seconds, "SECONDS", 0,
         "Then callers are asked to reconnect; 0 means never")
      ->capture_default_str();
  number("--drain-delay", flags.drain_seconds, "SECONDS", 0,
         "How long to go on serving after SIGTERM (default: 5, or 0 on loopback)");
}

void AlsoFromEnvironment(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    std::string name = "SEMSCENE_";
    for (const char c : option->get_lnames().front()) name += c == '-' ? '_' : std::toupper(c);
    option->envname(name);
  }
}

}  // namespace

Action Serve(CLI::App& command) {
  const auto flags = std::make_shared<ServeFlags>();
  command
      .add_option("--model", flags->models,
                  "Model files, each served under its stem (default: the built-in outdoor model)")
      ->type_name("FILE")
      ->delimiter(',');
  command.add_option("--listen", flags->server.listen, "The gRPC address; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->check(kNotEmpty)
      ->capture_default_str();
  command.add_option("--http", flags->server.http, "The HTTP address, or off")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  DeclareWorkers(command, flags->server.workers);
  DeclareAccess(command, flags->server.access);
  DeclareLimits(command, *flags);
  command.add_option("--log-format", flags->log_format, "The log is on standard error")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  command.add_option("--log-level", flags->log_level, "At debug, every call and image is logged")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
      ->capture_default_str();
  AlsoFromEnvironment(command);
  return [flags] { return RunServe(*flags); };
}

}  // namespace semscene::cli
