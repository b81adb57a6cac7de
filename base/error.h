#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace semscene {

// Every gRPC status code except OK, each with gRPC's number.
enum class ErrorCode {
  kCancelled = 1,
  kUnknown = 2,
  kInvalidInput = 3,
  kTimedOut = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kForbidden = 7,
  kOverloaded = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// Converts a gRPC status code. A `status_code` that names no error gives kUnknown.
constexpr ErrorCode ToErrorCode(int status_code) {
  const auto code = static_cast<ErrorCode>(status_code);
  return code >= ErrorCode::kCancelled && code <= ErrorCode::kUnauthenticated ? code
                                                                              : ErrorCode::kUnknown;
}

// The one exception that semscene throws. Its message is for the user: what failed, why, and what
// to do about it.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  Error(ErrorCode code, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <typename... Args>
Error InvalidInput(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorCode::kInvalidInput, format, std::forward<Args>(args)...};
}

// Runs `work`, and puts "<subject>: " before the message of any Error that it throws.
template <typename Work>
auto Concerning(std::string_view subject, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", subject, error.what());
  }
}

}  // namespace semscene
