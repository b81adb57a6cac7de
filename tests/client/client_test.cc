#include "client/client.h"

#include <grpcpp/server_builder.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>
#include <utility>

#include "client/batch.h"
#include "client/byte_budget.h"
#include "results.h"
#include "support/files.h"

namespace semscene::test {
namespace {

using namespace std::chrono_literals;

// Runs `on_classify` for Classify. Resets a stream, as nginx does, once it exceeds 10,000 bytes.
class ScriptedServer final : public v1::SceneClassifier::Service {
 public:
  using Handler = std::function<grpc::Status(grpc::ServerContext&)>;

  explicit ScriptedServer(Handler on_classify = {}) : on_classify_(std::move(on_classify)) {
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_)
                  .RegisterService(this)
                  .BuildAndStart();
  }

  std::string GetAddress() const { return fmt::format("127.0.0.1:{}", port_); }

  grpc::Status Classify(grpc::ServerContext* context, const v1::ClassifyRequest*,
                        v1::ClassifyResponse*) override {
    return on_classify_(*context);
  }

  grpc::Status ListModels(grpc::ServerContext*, const v1::ListModelsRequest*,
                          v1::ListModelsResponse* list) override {
    *list->add_models() = ModelWith();
    return grpc::Status::OK;
  }

  grpc::Status ClassifyStream(
      grpc::ServerContext*,
      grpc::ServerReaderWriter<v1::ClassifyResponse, v1::ClassifyRequest>* stream) override {
    size_t byte_count = 0;
    for (v1::ClassifyRequest request; stream->Read(&request);) {
      byte_count += request.ByteSizeLong();
      if (byte_count > 10'000) {
        ++reset_count;
        return {grpc::INTERNAL, "Received RST_STREAM with error code 2"};
      }
      stream->Write(AnswerOf(ModelWith()));
    }
    return grpc::Status::OK;
  }

  std::atomic<int> reset_count = 0;

 private:
  Handler on_classify_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

grpc::Status StallUntilCancelled(grpc::ServerContext& context) {
  while (!context.IsCancelled()) std::this_thread::sleep_for(5ms);
  return grpc::Status::CANCELLED;
}

auto ThrowsErrorCode(ErrorCode code) {
  return testing::Throws<Error>(testing::Property(&Error::code, code));
}

TEST(ClientTest, ClassifyHasDeadlineByDefault) {
  const ScriptedServer server([](grpc::ServerContext& context) {
    EXPECT_LT(context.deadline(), std::chrono::system_clock::now() + 31s);
    return grpc::Status::OK;
  });
  Client(Connect(server.GetAddress())).Classify({});
}

TEST(ClientTest, DefaultTimeoutGrowsWithRequestSize) {
  v1::ClassifyRequest request;
  EXPECT_EQ(GetDefaultTimeout(request), 30s);
  request.set_image(std::string(1'000'000, 'x'));
  EXPECT_EQ(GetDefaultTimeout(request), 38s);
}

TEST(ClientTest, ClassifyTimesOutOnStalledServer) {
  const ScriptedServer server(StallUntilCancelled);
  const Client client(Connect(server.GetAddress()));
  EXPECT_THAT([&] { client.Classify({}, 50ms); }, ThrowsErrorCode(ErrorCode::kTimedOut));
}

TEST(ClientTest, StopTokenCancelsClassify) {
  std::stop_source stop_source;
  const ScriptedServer server([&](grpc::ServerContext& context) {
    stop_source.request_stop();
    return StallUntilCancelled(context);
  });
  const Client client(Connect(server.GetAddress()));
  EXPECT_THAT(
      [&] { client.Classify({}, std::chrono::milliseconds::max(), stop_source.get_token()); },
      ThrowsErrorCode(ErrorCode::kCancelled));
}

TEST(ClientTest, ErrorHasCodeOfCall) {
  const auto throw_status = [](int code) {
    return [code] { ThrowIfFailed({static_cast<grpc::StatusCode>(code), "message"}); };
  };
  for (int code = grpc::CANCELLED; code <= grpc::UNAUTHENTICATED; ++code) {
    EXPECT_THAT(throw_status(code), ThrowsErrorCode(static_cast<ErrorCode>(code))) << code;
  }
  EXPECT_THAT(throw_status(grpc::UNIMPLEMENTED), ThrowsErrorCode(ErrorCode::kUnimplemented));
  EXPECT_THAT(throw_status(17), ThrowsErrorCode(ErrorCode::kUnknown));
}

TEST(ClientTest, BatchAdaptsToProxyLimitOnStreamSize) {
  const ScriptedServer server;
  const TempDir directory;
  for (int i = 0; i < 60; ++i) directory.Write(fmt::format("{}.jpg", i), std::string(3000, 'x'));
  PhotoList images;
  images.Start({directory.path()});
  int success_count = 0;
  ClassifyPhotos(NamedServers({server.GetAddress()}, {}), ModelWith(), images, {.connections = 1},
                 [&](auto results) {
                   for (const auto& result : results) success_count += !result.response.has_error();
                 });
  EXPECT_EQ(success_count, 60);
  // Without adaptation there is a reset for every three images.
  EXPECT_LE(server.reset_count, 3);
}

TEST(ByteBudgetTest, BlocksFromLimitUntilRelease) {
  ByteBudget budget(100);
  const auto try_reserve = [&](size_t byte_count) {
    return budget.Reserve(byte_count, {}, std::chrono::steady_clock::now());
  };
  const ByteBudget::Reservation small = try_reserve(99);
  ByteBudget::Reservation oversized = try_reserve(500);
  EXPECT_TRUE(small && oversized);
  EXPECT_FALSE(try_reserve(1));
  oversized.reset();
  EXPECT_TRUE(try_reserve(1));
}

}  // namespace
}  // namespace semscene::test
