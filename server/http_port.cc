#include "server/http_port.h"

#include <pthread.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "server/http_session.h"

namespace semscene {

// A thread and the connections that it serves.
struct HttpLoop {
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  std::vector<std::weak_ptr<HttpSession>> sessions;
  std::jthread thread{[this] {
    pthread_setname_np(pthread_self(), "http");
    io.run();
  }};

  void Check(Clock::time_point now) {
    boost::asio::post(io, [this, now] {
      std::erase_if(sessions, [&](const std::weak_ptr<HttpSession>& weak) {
        const std::shared_ptr<HttpSession> session = weak.lock();
        if (session) session->Check(now);
        return session == nullptr;
      });
    });
  }

  // Closes idle connections, oldest first, until at most `max_session_count` are left.
  void EvictIdleSessions(size_t max_session_count, ConnectionLimit& connection_limit) {
    boost::asio::post(io, [this, max_session_count, &connection_limit] {
      size_t session_count = sessions.size();
      for (const std::weak_ptr<HttpSession>& weak : sessions) {
        if (session_count <= max_session_count) break;
        const std::shared_ptr<HttpSession> session = weak.lock();
        if (!session || !session->CloseIfIdle()) continue;
        --session_count;
        connection_limit.RecordDrop();
      }
    });
  }
};

struct HttpPort::Parts {
  HttpContext context;
  std::vector<HttpLoop> loops;
  size_t accepted = 0;
  std::atomic<int> open_sessions = 0;
  std::optional<Ticker> checker;
};

HttpPort::HttpPort(const ServerOptions& options, Service& service, const Access& access,
                   ConnectionLimit& connection_limit)
    : parts_(new Parts{.context = {service, access, HttpRoutes(service, access),
                                   options.max_connection_seconds > 0
                                       ? ToDuration(options.max_connection_seconds)
                                       : Clock::duration::max()},
                       .loops = std::vector<HttpLoop>(1 + service.workers() / 8)}) {
  parts_->checker.emplace([parts = parts_.get(), &connection_limit] {
    const size_t soft_limit = connection_limit.max_connections() * 63 / 64;
    for (HttpLoop& loop : parts->loops) {
      loop.Check(Clock::now());
      if (std::cmp_greater(parts->open_sessions.load(), soft_limit)) {
        loop.EvictIdleSessions(soft_limit / parts->loops.size(), connection_limit);
      }
    }
    return std::chrono::seconds(1);
  });
}

HttpPort::~HttpPort() {
  parts_->checker.reset();
  for (HttpLoop& loop : parts_->loops) {
    loop.work.reset();
    loop.thread.join();
  }
}

void HttpPort::Serve(int socket, const std::string& peer) {
  HttpLoop& loop = parts_->loops[parts_->accepted++ % parts_->loops.size()];
  ++parts_->open_sessions;
  boost::asio::post(loop.io, [parts = parts_.get(), &loop, socket, peer] {
    boost::asio::ip::tcp::socket connected(loop.io);
    boost::system::error_code error;
    // The family matters only to calls that the session does not make.
    if (connected.assign(boost::asio::ip::tcp::v4(), socket, error)) close(socket);
    const std::shared_ptr<HttpSession> session(
        new HttpSession(parts->context, std::move(connected), peer), [parts](HttpSession* ended) {
          delete ended;
          --parts->open_sessions;
        });
    loop.sessions.push_back(session);
    session->Start();
  });
}

void HttpPort::Stop(Clock::time_point deadline) {
  while (parts_->open_sessions > 0) {
    const Clock::time_point now = Clock::now();
    for (HttpLoop& loop : parts_->loops)
      loop.Check(now < deadline ? now : Clock::time_point::max());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace semscene
