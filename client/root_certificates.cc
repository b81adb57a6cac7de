#include "client/root_certificates.h"

#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <set>
#include <string_view>

#include "base/error.h"
#include "base/file.h"

namespace semscene {
namespace {

constexpr char kSystemRootsFile[] = "/etc/ssl/certs/ca-certificates.crt";

std::string_view GetEnvironmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string ReadCertificateFile(const std::filesystem::path& path) {
  std::string pem = ReadFile(path, size_t{16} << 20);
  if (!pem.contains("CERTIFICATE-----")) throw InvalidInput("the file has no PEM certificate");
  if (pem.starts_with("\ufeff")) pem.erase(0, 3);
  return pem + '\n';
}

}  // namespace

std::string ReadRootCertificatesFromEnvironment() {
  const std::string_view file = GetEnvironmentVariable("SSL_CERT_FILE");
  const std::string_view directories = GetEnvironmentVariable("SSL_CERT_DIR");
  if (file.empty() && directories.empty()) return "";

  std::string roots;
  if (!file.empty()) {
    try {
      roots = ReadCertificateFile(file);
    } catch (const Error& error) {
      throw InvalidInput("SSL_CERT_FILE={}: {}", file, error.what());
    }
  }
  // Canonical, because a directory usually has hash-named links to its own files.
  std::set<std::filesystem::path> optional_files;
  if (file.empty() || directories.empty()) optional_files.insert(kSystemRootsFile);
  for (const auto directory : std::views::split(directories, ':')) {
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator(std::string_view(directory), ignored)) {
      if (entry.is_regular_file(ignored)) optional_files.insert(canonical(entry.path(), ignored));
    }
  }
  for (const std::filesystem::path& path : optional_files) {
    try {
      roots += ReadCertificateFile(path);
    } catch (const Error&) {
      continue;  // Such a directory also holds keys and other files.
    }
  }
  if (roots.empty()) throw InvalidInput("SSL_CERT_DIR={}: found no PEM certificate", directories);
  return roots;
}

}  // namespace semscene
