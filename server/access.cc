#include "server/access.h"

#include <openssl/crypto.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/file.h"
#include "base/text.h"

namespace semscene {
namespace {

std::vector<std::string> ParseTokens(std::string_view text) {
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  std::vector<std::string> tokens;
  for (const auto line : std::views::split(text, '\n')) {
    const std::string_view token = Trimmed({line.begin(), line.end()});
    // Refusing spaces also keeps a comment from becoming a token.
    if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
      throw InvalidInput("each line must be one token, in ASCII and without spaces");
    }
    if (!token.empty()) tokens.emplace_back(token);
  }
  if (tokens.empty()) throw InvalidInput("it holds no token; `openssl rand -hex 32` makes one");
  return tokens;
}

}  // namespace

Access::Access(const AccessOptions& options)
    : options_(options),
      token_watch_({options.token_file}),
      tls_watch_({options.tls_cert, options.tls_key, options.tls_client_ca}) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    throw InvalidInput("--tls-cert and --tls-key go together");
  }
  if (needs_certificate() && !uses_tls()) {
    throw InvalidInput("--tls-client-ca needs --tls-cert and --tls-key");
  }
  if (needs_token()) LoadTokens();
  if (uses_tls()) LoadTls();
}

std::optional<Error> Access::CheckToken(std::string_view authorization) const {
  if (!needs_token()) return std::nullopt;
  constexpr std::string_view kScheme = "bearer ";
  if (AsciiLowerCase(authorization.substr(0, kScheme.size())) != kScheme) {
    return Error(ErrorCode::kUnauthenticated,
                 "this server needs a token, sent as \"authorization: Bearer TOKEN\"");
  }
  const std::string_view given = Trimmed(authorization.substr(kScheme.size()));
  const std::lock_guard lock(mutex_);
  for (const std::string& token : tokens_) {
    if (token.size() == given.size() &&
        CRYPTO_memcmp(token.data(), given.data(), token.size()) == 0) {
      return std::nullopt;
    }
  }
  return Error(ErrorCode::kUnauthenticated, "the token is not one that this server accepts");
}

std::shared_ptr<const TlsIdentity> Access::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

void Access::Refresh(bool force, Metrics& metrics) {
  const auto reload = [&](const char* what, void (Access::*load)()) {
    const char* result = "loaded";
    try {
      (this->*load)();
      spdlog::info("reloaded the {}", what);
    } catch (const std::exception& error) {
      spdlog::error("kept the old {}: {}", what, error.what());
      result = "failed";
    }
    metrics.reloads.Add({{"file", fmt::format("({})", what)}, {"result", result}}).Increment();
  };
  if (needs_token() && token_watch_.Changed(force)) reload("tokens", &Access::LoadTokens);
  if (uses_tls() && tls_watch_.Changed(force)) reload("certificates", &Access::LoadTls);
}

void Access::LoadTokens() {
  std::vector<std::string> tokens = Concerning(options_.token_file.string(), [&] {
    return ParseTokens(ReadFile(options_.token_file, size_t{1} << 20));
  });
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(tokens);
}

void Access::LoadTls() {
  auto identity = std::make_shared<const TlsIdentity>(ReadTlsIdentity(options_));
  const std::lock_guard lock(mutex_);
  tls_ = std::move(identity);
}

}  // namespace semscene
