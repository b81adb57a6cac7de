// The server's log, on standard error through spdlog. Every record is one line, whatever it holds.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace semscene {

enum class LogFormat { kText, kJson };

// `level` is one of spdlog's names. Takes in gRPC's own messages too.
void SetUpLog(LogFormat format, const std::string& level);

// A message for spdlog with named values, which may be callers' text. They become name="value" in
// a text log, and members of the record in a JSON log.
std::string WithFields(std::string_view message,
                       std::initializer_list<std::pair<std::string_view, std::string_view>> fields);

}  // namespace semscene
