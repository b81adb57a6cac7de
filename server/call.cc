#include "server/call.h"

#include <spdlog/spdlog.h>

#include <random>
#include <utility>

#include "base/text.h"
#include "server/log.h"

namespace semscene {

std::string Call::RequestId() const {
  return request_id_.empty() ? fmt::format("{:016x}", serial_) : Printable(request_id_);
}

void Call::Begin(std::shared_ptr<Connection> connection, std::string_view request_id) {
  // The random start tells replicas apart in a shared log.
  static std::atomic<uint64_t> next_serial = uint64_t{std::random_device()()} << 32;
  connection_ = std::move(connection);
  request_id_ = request_id.substr(0, 128);
  serial_ = next_serial++;
  began_ = Clock::now();
}

void Call::Record(MethodRecord& method, int code, std::string_view message) const {
  method.calls.Count(code);
  const auto level =
      code == static_cast<int>(ErrorCode::kInternal) ? spdlog::level::err : spdlog::level::debug;
  if (!spdlog::should_log(level)) return;
  const std::chrono::duration<double, std::milli> took = Clock::now() - began_;
  spdlog::log(level, WithFields("call ended", {{"request_id", RequestId()},
                                               {"method", method.name},
                                               {"peer", connection_->peer},
                                               {"code", CodeName(code)},
                                               {"ms", fmt::format("{:.2f}", took.count())},
                                               {"error", message}}));
}

}  // namespace semscene
