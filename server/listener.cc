#include "server/listener.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <charconv>
#include <thread>
#include <utility>

#include "base/error.h"
#include "server/connection_limit.h"

namespace semscene {
namespace {

using Tcp = boost::asio::ip::tcp;

Tcp::endpoint Resolve(boost::asio::io_context& io, const std::string& address) {
  const size_t colon = address.rfind(':');
  const char* end = address.data() + address.size();
  uint16_t port = 0;
  const auto parsed = std::from_chars(address.data() + (colon + 1), end, port);
  if (colon == 0 || colon == std::string::npos || parsed.ec != std::errc() || parsed.ptr != end) {
    throw InvalidInput("write it as HOST:PORT, such as 127.0.0.1:8000 or 0.0.0.0:8000");
  }
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto found = Tcp::resolver(io).resolve(host, "0", Tcp::resolver::passive);
  // For a name with both kinds of address, such as localhost, more clients try IPv4.
  const auto v4 = std::find_if(found.begin(), found.end(),
                               [](const auto& one) { return one.endpoint().address().is_v4(); });
  return {(v4 != found.end() ? v4 : found.begin())->endpoint().address(), port};
}

// RpcLoop matches this with gRPC's peer string, which has an IPv6 zone as a number.
std::string PeerName(const Tcp::endpoint& peer) {
  boost::asio::ip::address host = peer.address();
  if (host.is_v6() && host.to_v6().is_v4_mapped()) {
    host = make_address_v4(boost::asio::ip::v4_mapped, host.to_v6());
  }
  if (host.is_v4()) return fmt::format("{}:{}", host.to_string(), peer.port());
  const auto scope_id = host.to_v6().scope_id();
  return fmt::format("[{}{}]:{}", boost::asio::ip::address_v6(host.to_v6().to_bytes()).to_string(),
                     scope_id != 0 ? fmt::format("%{}", scope_id) : "", peer.port());
}

}  // namespace

struct Listener::Parts {
  boost::asio::io_context io;
  Tcp::acceptor acceptor{io};
  std::string address;
  std::jthread thread;
};

Listener::Listener(const std::string& address, const std::string& flag, bool loopback_only)
    : parts_(std::make_unique<Parts>()) {
  Concerning(fmt::format("{} {}", flag, address), [&] {
    try {
      const Tcp::endpoint endpoint = Resolve(parts_->io, address);
      if (loopback_only && !endpoint.address().is_loopback()) {
        throw InvalidInput(
            "other machines could call the server there; give --token-file or --tls-client-ca, or "
            "--allow-anonymous if the network keeps strangers out");
      }
      parts_->acceptor = Tcp::acceptor(parts_->io, endpoint);
    } catch (const boost::system::system_error& error) {
      throw InvalidInput("cannot listen there: {}", error.code().message());
    }
  });
  parts_->address = fmt::format("{}:{}", address.substr(0, address.rfind(':')),
                                parts_->acceptor.local_endpoint().port());
}

Listener::~Listener() {
  parts_->thread.request_stop();
  shutdown(parts_->acceptor.native_handle(), SHUT_RDWR);  // This wakes accept().
}

void Listener::Start(ConnectionLimit& limit, Handler handler) {
  parts_->thread = std::jthread([listening = parts_->acceptor.native_handle(), &limit,
                                 handler = std::move(handler)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      Tcp::endpoint peer;
      socklen_t size = peer.capacity();
      const int socket = accept4(listening, peer.data(), &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (socket < 0) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      } else if (!limit.TryAdd(socket)) {
        close(socket);
      } else {
        const int on = 1;
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        handler(socket, PeerName(peer));
      }
    }
  });
}

const std::string& Listener::address() const { return parts_->address; }

bool Listener::is_loopback() const {
  return parts_->acceptor.local_endpoint().address().is_loopback();
}

}  // namespace semscene
