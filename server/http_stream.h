#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>
#include <utility>

namespace semscene {

// A socket that may switch to TLS, in the shape that Beast reads and writes.
struct HttpStream {
  using executor_type = boost::asio::ip::tcp::socket::executor_type;

  executor_type get_executor() { return socket.get_executor(); }

  template <typename Buffers, typename Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    return tls ? tls->async_read_some(buffers, std::forward<Token>(token))
               : socket.async_read_some(buffers, std::forward<Token>(token));
  }

  template <typename Buffers, typename Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    return tls ? tls->async_write_some(buffers, std::forward<Token>(token))
               : socket.async_write_some(buffers, std::forward<Token>(token));
  }

  boost::asio::ip::tcp::socket socket;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls;
};

}  // namespace semscene
