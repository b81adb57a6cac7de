#pragma once

#include <functional>
#include <memory>
#include <string>

namespace semscene {

class ConnectionLimit;

// A listening TCP socket, for either protocol.
class Listener {
 public:
  // Takes over a connected socket. `peer` is HOST:PORT.
  using Handler = std::function<void(int socket, const std::string& peer)>;

  // Binds `address`, which is HOST:PORT and came from `flag`. Throws if that fails, or if
  // `loopback_only` is set and other machines could reach it.
  Listener(const std::string& address, const std::string& flag, bool loopback_only);
  // Closes the port.
  ~Listener();

  // Accepts connections on a thread of its own, and closes those that `limit` rejects. `limit`
  // must outlive the listener.
  void Start(ConnectionLimit& limit, Handler handler);

  // With the port that was really bound.
  const std::string& address() const;
  bool is_loopback() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace semscene
