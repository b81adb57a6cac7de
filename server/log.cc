#include "server/log.h"

#include <fmt/chrono.h>
#include <grpc/support/log.h>
#include <spdlog/formatter.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <vector>

#include "base/text.h"

namespace semscene {
namespace {

// Opens a message that has fields, and ends each of its parts. Printable() lets none through.
constexpr char kFieldMark = '\x1f';
constexpr size_t kMaxFieldBytes = 300;

class LineFormatter final : public spdlog::formatter {
 public:
  explicit LineFormatter(LogFormat format) : format_(format) {}

  void format(const spdlog::details::log_msg& record, spdlog::memory_buf_t& out) override {
    const std::string_view payload(record.payload.data(), record.payload.size());
    std::vector<std::string> parts;
    if (payload.starts_with(kFieldMark)) {
      for (const auto part : std::views::split(payload.substr(1), kFieldMark)) {
        parts.emplace_back(part.begin(), part.end());
      }
    } else {
      parts.push_back(Printable(payload));
    }
    const auto milliseconds = record.time.time_since_epoch() / std::chrono::milliseconds(1);
    const std::string time =
        fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
    const std::string level = fmt::to_string(spdlog::level::to_string_view(record.level));

    std::string line;
    if (format_ == LogFormat::kJson) {
      nlohmann::ordered_json json = {{"time", time}, {"level", level}, {"message", parts[0]}};
      for (size_t i = 2; i < parts.size(); i += 2) json[parts[i - 1]] = parts[i];
      line = json.dump(-1, ' ', /*ensure_ascii=*/true);
    } else {
      line = fmt::format("{} {} {}", time, level, parts[0]);
      for (size_t i = 2; i < parts.size(); i += 2) {
        line += fmt::format(" {}={}", parts[i - 1], nlohmann::json(parts[i]).dump(-1, ' ', true));
      }
    }
    out.append(line + '\n');
  }

  std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>(format_);
  }

 private:
  LogFormat format_;
};

}  // namespace

void SetUpLog(LogFormat format, const std::string& level) {
  spdlog::set_formatter(std::make_unique<LineFormatter>(format));
  spdlog::set_level(spdlog::level::from_str(level));
  // Any caller can make gRPC complain, with a failed handshake for one, so it is no warning.
  gpr_set_log_function([](gpr_log_func_args* record) {
    const std::string_view message = record->message;
    spdlog::log(message.starts_with("assertion failed") ? spdlog::level::err : spdlog::level::debug,
                "gRPC: {}", message.substr(0, kMaxFieldBytes));
  });
}

std::string WithFields(
    std::string_view message,
    std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  std::string text = kFieldMark + Printable(message);
  for (const auto& [name, value] : fields) {
    if (value.empty()) continue;
    text +=
        fmt::format("{0}{1}{0}{2}", kFieldMark, name, Printable(value.substr(0, kMaxFieldBytes)));
  }
  return text;
}

}  // namespace semscene
