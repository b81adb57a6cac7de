#include "client/servers.h"

#include <fmt/format.h>
#include <netdb.h>

#include <chrono>
#include <future>
#include <regex>
#include <set>
#include <thread>

#include "base/error.h"
#include "base/text.h"

namespace semscene {
namespace {

constexpr auto kWaitForStart = std::chrono::seconds(3);

struct HostAndPort {
  std::string host;  // Or the whole of unix:PATH, which has no port.
  std::string port;

  std::string Text() const {
    if (port.empty()) return host;
    return (host.contains(':') ? "[" + host + "]" : host) + ":" + port;
  }
};

HostAndPort ParseServer(const std::string& typed) {
  const std::string name(Trimmed(typed));
  if (name.starts_with("unix:")) return {.host = name};
  static const std::regex form(R"((?:dns:///)?(?:\[([\w:.%]+)\]|([\w.-]+))(?::(\d{1,5}))?)");
  std::smatch parts;
  if (name.size() > 300 || !std::regex_match(name, parts, form) ||
      (parts[3].matched && std::stoi(parts[3]) > 65535)) {
    throw InvalidInput(
        "\"{}\" is not a server's gRPC address; write HOST:PORT, such as 127.0.0.1:50051 or "
        "[::1]:50051",
        typed);
  }
  return {parts[1].str() + parts[2].str(), parts[3].matched ? parts[3].str() : "50051"};
}

std::set<std::string> Resolve(const HostAndPort& server) {
  if (server.port.empty()) return {server.host};
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(server.host.c_str(), nullptr, &hints, &found); error != 0) {
    throw Error(ErrorCode::kUnavailable, "cannot find its address: {}", gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  std::set<std::string> addresses;
  for (; found != nullptr; found = found->ai_next) {
    char host[NI_MAXHOST] = "";
    getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
    addresses.insert(HostAndPort{host, server.port}.Text());
  }
  return addresses;
}

Client ConnectTo(const std::string& server, const std::string& address,
                 const Credentials& credentials) {
  const bool is_socket = address.starts_with("unix:");
  const bool is_v6 = address.starts_with('[');
  if (credentials.WouldExposeToken(address)) {
    throw InvalidInput(
        "the token would cross the network unencrypted; add --tls, or --no-tls if the network is "
        "trusted");
  }
  return Client(is_socket ? Connect(address, credentials.tls)
                          : Connect((is_v6 ? "ipv6:" : "ipv4:") + address, credentials.tls, server),
                credentials.token);
}

}  // namespace

bool Credentials::WouldExposeToken(std::string_view address) const {
  for (const char* this_machine : {"unix:", "127.", "[::1]", "0.0.0.0:", "[::]"}) {
    if (address.starts_with(this_machine)) return false;
  }
  return !token.empty() && !tls && !token_in_clear;
}

Servers NamedServers(const std::vector<std::string>& names, const Credentials& credentials) {
  std::vector<HostAndPort> servers;
  servers.reserve(names.size());
  for (const std::string& name : names) servers.push_back(ParseServer(name));
  return [servers, credentials] {
    std::vector<Endpoint> endpoints;
    for (const HostAndPort& server : servers) {
      const std::string name = server.Text();
      try {
        for (const std::string& address : Resolve(server)) {
          endpoints.push_back(
              {name, address, std::bind_front(ConnectTo, name, address, credentials)});
        }
      } catch (const Error& error) {
        endpoints.push_back({name, name, [error]() -> Client { throw Error(error); }});
      }
    }
    return endpoints;
  };
}

Contact FirstContact(const Servers& servers, const std::string& model) {
  const auto give_up = std::chrono::steady_clock::now() + kWaitForStart;
  while (true) {
    const std::vector<Endpoint> endpoints = servers();
    std::stop_source found;
    std::vector<std::future<Contact>> attempts;
    attempts.reserve(endpoints.size());
    for (const Endpoint& endpoint : endpoints) {
      attempts.push_back(std::async(std::launch::async, [&] {
        Client client = endpoint.connect();
        v1::ModelInfo info = client.FindModel(model, found.get_token());
        return Contact{std::move(client), std::move(info)};
      }));
    }
    std::vector<std::string> problems;
    std::optional<ErrorCode> refusal;
    for (size_t i = 0; i < attempts.size(); ++i) {
      try {
        Contact contact = attempts[i].get();
        found.request_stop();
        return contact;
      } catch (const Error& error) {
        problems.push_back(endpoints[i].Name() + ": " + error.what());
        if (IsRefusal(static_cast<int>(error.code()))) refusal = error.code();
      }
    }
    if (refusal || std::chrono::steady_clock::now() >= give_up) {
      throw Error(refusal.value_or(ErrorCode::kUnavailable), "{}", fmt::join(problems, "; "));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

bool IsRefusal(int status_code) {
  return status_code == grpc::UNAUTHENTICATED || status_code == grpc::PERMISSION_DENIED ||
         status_code == grpc::NOT_FOUND || status_code == grpc::UNIMPLEMENTED ||
         status_code == grpc::INVALID_ARGUMENT;
}

}  // namespace semscene
