#pragma once

#include <algorithm>
#include <boost/beast/http/string_body.hpp>
#include <cstdint>
#include <string>

#include "server/memory.h"

namespace semscene {

// A Beast string body whose capacity is at most twice the bytes received. Beast's own reserves
// Content-Length at once, so a stalled upload could hold 64 MB of heap after sending one byte.
struct GrowingStringBody : boost::beast::http::string_body {
  using BaseReader = boost::beast::http::string_body::reader;

  class reader : public BaseReader {  // NOLINT(readability-identifier-naming)
   public:
    reader(auto& header, std::string& body) : BaseReader(header, body), body_(body) {}

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): Beast dispatches statically.
    void init(const boost::optional<uint64_t>& content_length, boost::system::error_code& error) {
      max_size_ = content_length.value_or(kMaxRequestBytes);
      error = {};
    }

    size_t put(const auto& buffers, boost::system::error_code& error) {
      const size_t new_size = std::max<size_t>(body_.size() + boost::asio::buffer_size(buffers), 1);
      // Halves of `max_size_`, so that std::string's doubling ends there and not beyond it.
      size_t capacity = max_size_;
      while (capacity / 2 >= new_size) capacity /= 2;
      body_.reserve(capacity);
      return BaseReader::put(buffers, error);
    }

   private:
    std::string& body_;
    size_t max_size_ = 0;
  };
};

}  // namespace semscene
