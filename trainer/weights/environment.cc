#include "trainer/weights/environment.h"

#include <unistd.h>

#include <cstdlib>
#include <initializer_list>
#include <system_error>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

namespace semscene {
namespace {

// Returns the value of the first of `names` that is set and not empty, or `default_value`.
std::string GetVariable(std::initializer_list<const char*> names,
                        const std::string& default_value = "") {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return default_value;
}

bool IsVariableTrue(const char* name) {
  const std::string value = AsciiLowerCase(GetVariable({name}));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

// The hub's client expands a leading "~/", which a unit file or a Dockerfile leaves as it is.
std::string GetHubPath(std::initializer_list<const char*> names, const std::string& default_value) {
  const std::string path = GetVariable(names, default_value);
  return path.starts_with("~/") ? GetVariable({"HOME"}) + path.substr(1) : path;
}

std::string GetUserCacheDirectory() {
  return GetVariable({"XDG_CACHE_HOME"}, GetVariable({"HOME"}) + "/.cache");
}

std::string GetHubHomeDirectory() {
  return GetHubPath({"HF_HOME"}, GetUserCacheDirectory() + "/huggingface");
}

std::string LoadHubToken() {
  if (IsVariableTrue("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return "";
  std::string token = GetVariable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
  const std::string path = GetHubPath({"HF_TOKEN_PATH"}, GetHubHomeDirectory() + "/token");
  if (token.empty() && access(path.c_str(), R_OK) == 0) {
    token = Concerning(path, [&] { return ReadFile(path); });
  }
  token = std::string(Trimmed(token));
  if (token != Printable(token)) {
    throw InvalidInput("the token in HF_TOKEN or {} contains a control character", path);
  }
  return token;
}

}  // namespace

std::filesystem::path GetWeightsDirectory() { return GetVariable({"SEMSCENE_WEIGHTS"}); }

std::filesystem::path GetCacheDirectory() {
  return GetVariable({"SEMSCENE_CACHE"}, GetUserCacheDirectory() + "/semscene");
}

std::filesystem::path GetHubCacheDirectory() {
  return GetHubPath({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, GetHubHomeDirectory() + "/hub");
}

std::string GetHubEndpoint() {
  std::string endpoint = GetVariable({"HF_ENDPOINT"}, "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

std::string FindOfflineVariable() {
  for (const char* name : {"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}) {
    if (IsVariableTrue(name)) return name;
  }
  return "";
}

DownloadCredentials LoadDownloadCredentials() {
  DownloadCredentials credentials{.bearer_token = LoadHubToken(),
                                  .ca_directories = GetVariable({"SSL_CERT_DIR"})};
  // curl, OpenSSL and Python disagree about which of these takes precedence, so all are trusted.
  for (const char* name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    const std::string path = GetVariable({name});
    if (path.empty()) continue;
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      credentials.ca_directories += (credentials.ca_directories.empty() ? "" : ":") + path;
    } else {
      credentials.ca_certificates +=
          Concerning(fmt::format("{}={}", name, path), [&] { return ReadFile(path); }) + '\n';
    }
  }
  return credentials;
}

}  // namespace semscene
