#include "trainer/weights/download.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "base/error.h"

namespace semscene {
namespace {

constexpr int kMaxDownloadAttempts = 5;
constexpr std::chrono::milliseconds kInitialBackoff{500};
constexpr std::chrono::seconds kMaxRetryAfter{300};

bool HasUserName(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_GUESS_SCHEME);
  char* user = nullptr;
  const bool has_user = curl_url_get(parsed.get(), CURLUPART_USER, &user, 0) == CURLUE_OK;
  curl_free(user);
  return has_user;
}

struct AttemptResult {
  CURLcode code = CURLE_OK;
  long http_status = 0;
  std::chrono::seconds retry_after{};
  std::string cause;

  bool HasHttpError(std::initializer_list<long> statuses) const {
    return code == CURLE_HTTP_RETURNED_ERROR && std::ranges::contains(statuses, http_status);
  }

  bool IsTransient() const {
    constexpr std::array kTransientCodes = {
        CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR,  CURLE_SEND_ERROR,   CURLE_RECV_ERROR,
        CURLE_GOT_NOTHING,     CURLE_OPERATION_TIMEDOUT, CURLE_PARTIAL_FILE, CURLE_RANGE_ERROR,
        CURLE_HTTP2,           CURLE_HTTP2_STREAM};
    return std::ranges::contains(kTransientCodes, code) ||
           HasHttpError({408, 429, 500, 502, 503, 504});
  }
};

// One download, whose body accumulates over several attempts. The arguments must outlive it.
class HttpTransfer {
 public:
  HttpTransfer(const std::string& url, size_t expected_size, const DownloadCredentials& credentials,
               const Progress& progress)
      : expected_size_(expected_size), progress_(progress) {
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "semscene/" SEMSCENE_VERSION);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 300L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error_buffer_.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &AppendToBody);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    if (std::string pem = credentials.ca_certificates; !pem.empty()) {
      curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
      curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
    }
    if (!credentials.ca_directories.empty()) {
      curl_easy_setopt(curl, CURLOPT_CAPATH, credentials.ca_directories.c_str());
    }
  }

  // libcurl omits the token after a redirect to another scheme, host or port. Null removes it.
  void SetBearerToken(const char* token) {
    curl_easy_setopt(curl_.get(), CURLOPT_XOAUTH2_BEARER, token);
    curl_easy_setopt(curl_.get(), CURLOPT_HTTPAUTH,
                     token != nullptr ? CURLAUTH_BEARER : CURLAUTH_BASIC);
  }

  // Requests the bytes that `body()` still lacks.
  AttemptResult RunAttempt() {
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, static_cast<curl_off_t>(body_.size()));
    AttemptResult result{.code = curl_easy_perform(curl)};
    curl_off_t retry_after = 0;
    curl_off_t content_length = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &result.http_status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &content_length);
    result.retry_after = std::chrono::seconds(retry_after);
    result.cause = error_buffer_.data();

    if (result.code == CURLE_WRITE_ERROR) {
      result.cause = fmt::format("the response exceeds the expected {} bytes", expected_size_);
    } else if (body_.size() == expected_size_) {
      result.code = CURLE_OK;
    } else if (result.code == CURLE_OK && content_length < 0) {
      // Without Content-Length, libcurl cannot detect a truncated response.
      result.code = CURLE_PARTIAL_FILE;
      result.cause =
          fmt::format("the response ended after {} of {} bytes", body_.size(), expected_size_);
    } else if (result.code == CURLE_RANGE_ERROR || result.http_status == 416) {
      result.code = CURLE_RANGE_ERROR;
      body_.clear();
    }
    return result;
  }

  std::string& body() { return body_; }

 private:
  static size_t AppendToBody(char* data, size_t /*element_size*/, size_t size, void* self) {
    HttpTransfer& transfer = *static_cast<HttpTransfer*>(self);
    if (transfer.body_.size() + size > transfer.expected_size_) return 0;
    transfer.body_.append(data, size);
    if (transfer.progress_) {
      transfer.progress_("Downloading weights, MB", transfer.body_.size() >> 20,
                         transfer.expected_size_ >> 20);
    }
    return size;
  }

  size_t expected_size_;
  const Progress& progress_;
  std::string body_;
  std::array<char, CURL_ERROR_SIZE> error_buffer_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

std::string Download(const std::string& url, size_t expected_size,
                     const DownloadCredentials& credentials, const Progress& progress) {
  HttpTransfer transfer(url, expected_size, credentials, progress);
  bool sends_token = !credentials.bearer_token.empty() && !HasUserName(url);
  if (sends_token) transfer.SetBearerToken(credentials.bearer_token.c_str());
  size_t max_received_size = 0;
  for (int attempt = 1;; ++attempt) {
    const AttemptResult result = transfer.RunAttempt();
    if (result.code == CURLE_OK) return std::move(transfer.body());
    if (result.HasHttpError({401, 403})) {
      if (!std::exchange(sends_token, false)) {
        throw Error(ErrorCode::kUnauthenticated, "{}", result.cause);
      }
      // The weights are public, so an expired token must not prevent the download.
      transfer.SetBearerToken(nullptr);
      continue;
    }
    if (result.code == CURLE_PEER_FAILED_VERIFICATION || result.code == CURLE_SSL_CACERT_BADFILE) {
      throw Error(ErrorCode::kForbidden, "{}", result.cause);
    }
    if (!result.IsTransient()) throw Error(ErrorCode::kUnavailable, "{}", result.cause);
    if (transfer.body().size() > max_received_size) {
      max_received_size = transfer.body().size();
      attempt = 1;
    }
    if (attempt >= kMaxDownloadAttempts) {
      throw Error(ErrorCode::kUnavailable, "{} ({} attempts)", result.cause, attempt);
    }
    if (result.retry_after > kMaxRetryAfter) {
      throw Error(ErrorCode::kUnavailable, "{} (Retry-After is {} s, and the limit is {} s)",
                  result.cause, result.retry_after.count(), kMaxRetryAfter.count());
    }
    const Stage waiting(progress, "Waiting to retry the download", 0);
    std::this_thread::sleep_for(std::max<std::chrono::milliseconds>(
        result.retry_after, kInitialBackoff * (1 << (attempt - 1))));
  }
}

}  // namespace semscene
