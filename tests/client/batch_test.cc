#include "client/batch.h"

#include <grpcpp/server_builder.h>

#include <atomic>

#include "results.h"
#include "support/files.h"

namespace semscene::test {
namespace {

using namespace std::chrono_literals;

// Labels each photo with its own bytes, unless `fault` changes the response or ends the stream.
class FakeServer final : public v1::SceneClassifier::Service {
 public:
  using Fault = std::function<grpc::Status(v1::ClassifyResponse&, grpc::ServerContext&)>;

  explicit FakeServer(Fault fault = [](auto&, auto&) { return grpc::Status::OK; })
      : fault_(std::move(fault)) {
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port_)
                  .RegisterService(this)
                  .BuildAndStart();
  }
  ~FakeServer() override { server_->Shutdown(std::chrono::system_clock::now()); }

  std::string address() const { return fmt::format("127.0.0.1:{}", port_); }

  grpc::Status ListModels(grpc::ServerContext*, const v1::ListModelsRequest*,
                          v1::ListModelsResponse* list) override {
    *list->add_models() = ModelWith({"a"}, upgraded ? "v2" : "v1");
    return grpc::Status::OK;
  }

  grpc::Status ClassifyStream(
      grpc::ServerContext* context,
      grpc::ServerReaderWriter<v1::ClassifyResponse, v1::ClassifyRequest>* stream) override {
    for (v1::ClassifyRequest request; stream->Read(&request);) {
      ++photos;
      v1::ClassifyResponse response =
          AnswerOf(ModelWith({request.image()}, upgraded ? "v2" : "v1"));
      if (grpc::Status status = fault_(response, *context); !status.ok()) return status;
      stream->Write(response);
    }
    return grpc::Status::OK;
  }

  std::atomic<int> photos = 0;
  std::atomic<bool> upgraded = false;

 private:
  Fault fault_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

FakeServer::Fault Taking(std::chrono::microseconds time) {
  return [time](auto&, auto&) {
    std::this_thread::sleep_for(time);
    return grpc::Status::OK;
  };
}

class BatchTest : public testing::Test {
 protected:
  BatchTest() {
    for (int i = 1000; i < 1400; ++i) {
      dir.Write(fmt::format("{}.jpg", i), expected.emplace_back(std::to_string(i)));
    }
    options.notify = [&](const std::string& news) { told += news + "\n"; };
  }

  void Job(const Servers& servers) {
    PhotoList photos;
    photos.Start({dir.path()});
    ClassifyPhotos(servers, ModelWith({"a"}), photos, options, [&](auto results) {
      for (const auto& [path, response] : results) {
        got.push_back(response.has_error() ? response.error().message() : response.label());
        EXPECT_TRUE(response.has_error() || response.model_version() == "v1");
        EXPECT_TRUE(response.has_error() || path.ends_with(response.label() + ".jpg"));
      }
    });
  }

  void JobOn(const std::vector<std::string>& addresses) { Job(NamedServers(addresses, {})); }

  TempDir dir;
  BatchOptions options;
  std::vector<std::string> expected;
  std::vector<std::string> got;
  std::string told;
};

TEST_F(BatchTest, AFasterServerGetsMoreAndTheOrderHolds) {
  const FakeServer fast(Taking(2ms));
  const FakeServer slow(Taking(60ms));
  JobOn({slow.address(), fast.address()});
  EXPECT_EQ(got, expected);
  EXPECT_EQ(fast.photos + slow.photos, 400);
  EXPECT_GT(slow.photos, 0);
  EXPECT_GT(fast.photos, slow.photos);
}

TEST_F(BatchTest, RidesOutOverloadOfPhotosAndOfStreams) {
  const FakeServer server([&](auto& response, auto&) {
    if (server.photos < 60)
      return grpc::Status(server.photos < 16 ? grpc::RESOURCE_EXHAUSTED : grpc::OK, "");
    if (server.photos % 20 == 0) response = FailureOf("busy", grpc::RESOURCE_EXHAUSTED);
    return grpc::Status::OK;
  });
  JobOn({server.address()});
  EXPECT_EQ(got, expected);
  EXPECT_GT(server.photos, 420);
}

TEST_F(BatchTest, APhotoThatBreaksEveryStreamFailsAlone) {
  const FakeServer server([](auto& response, auto&) {
    return grpc::Status(response.label() == "1200" ? grpc::UNAVAILABLE : grpc::OK, "crashed");
  });
  JobOn({server.address()});
  expected[200] = "the call broke off each of the 5 times that this photo was sent: crashed";
  EXPECT_EQ(got, expected);
}

TEST_F(BatchTest, AServerThatHangsLosesItsPhotosToAnother) {
  const FakeServer hung([](auto&, grpc::ServerContext& context) {
    while (!context.IsCancelled()) std::this_thread::sleep_for(10ms);
    return grpc::Status::CANCELLED;
  });
  const FakeServer well(Taking(2ms));
  options.timeout = 500ms;
  JobOn({hung.address(), well.address()});
  EXPECT_EQ(got, expected);
  EXPECT_GT(hung.photos, 0);
}

TEST_F(BatchTest, LeavesAServerWhoseModelChangesAndStopsWhenNoneIsLeft) {
  FakeServer server([&](auto&, auto&) {
    if (server.photos >= 100) server.upgraded = true;
    return grpc::Status::OK;
  });
  EXPECT_THAT([&] { JobOn({server.address()}); }, FailsWith("version v2 of the model"));
  EXPECT_LT(got.size(), 110);
  EXPECT_THAT(told, testing::HasSubstr("this job uses version v1"));

  got.clear();
  const FakeServer other;
  JobOn({server.address(), other.address()});
  EXPECT_EQ(got, expected);
}

TEST_F(BatchTest, MovesToAnAddressThatAppearsLater) {
  const std::string gone = FakeServer().address();
  const FakeServer server;
  int lookups = 0;
  options.refresh = 20ms;
  Job([&] { return NamedServers({++lookups < 4 ? gone : server.address()}, {})(); });
  EXPECT_EQ(got, expected);
}

TEST_F(BatchTest, RejectsConnectionCountBelowOne) {
  const FakeServer server;
  for (const int connection_count : {0, -1}) {
    options.connections = connection_count;
    EXPECT_THAT([&] { JobOn({server.address()}); }, FailsWith("connections must be at least 1"));
  }
}

TEST_F(BatchTest, GivesUpWhenNoServerComesBack) {
  const std::string gone = FakeServer().address();
  options.retry_for = 300ms;
  EXPECT_THAT([&] { JobOn({gone}); }, FailsWith(gone + ": cannot reach the server"));
  EXPECT_THAT(got, testing::IsEmpty());
}

TEST_F(BatchTest, APhotoIsNotBlamedForAServerThatWasGoneBeforeItWasSent) {
  auto server = std::make_unique<FakeServer>();
  const std::string address = server->address();
  options.connections = 16;
  options.retry_for = 1s;
  PhotoList photos;
  const auto begun = std::chrono::steady_clock::now();
  const auto sink = [&](auto results) {
    EXPECT_THAT(results.size(), 0);
    if (!server || std::chrono::steady_clock::now() - begun < 500ms) return;
    server.reset();
    photos.Start({dir / "1000.jpg"});
  };
  EXPECT_THAT(
      [&] { ClassifyPhotos(NamedServers({address}, {}), ModelWith({"a"}), photos, options, sink); },
      FailsWith("no server has answered"));
}

TEST(ServersTest, ReadsAddressesAndRefusesUrls) {
  const std::vector<Endpoint> endpoints = NamedServers({" 127.0.0.1", "[::1]:7", "unix:/a"}, {})();
  ASSERT_EQ(endpoints.size(), 3);
  EXPECT_EQ(endpoints[0].address, "127.0.0.1:50051");
  EXPECT_EQ(endpoints[1].address, "[::1]:7");
  EXPECT_EQ(endpoints[2].address, "unix:/a");
  for (const char* wrong : {"", "http://a:80", "a:b", "a:70000", "::1"}) {
    EXPECT_THAT([&] { NamedServers({wrong}, {}); }, FailsWith("write HOST:PORT")) << wrong;
  }
}

TEST(ServersTest, KeepsATokenOffTheNetworkUnlessItIsEncrypted) {
  EXPECT_TRUE(Credentials{.token = "t"}.WouldExposeToken("elsewhere:1"));
  EXPECT_FALSE(Credentials{.token = "t"}.WouldExposeToken("127.0.0.1:1"));
  EXPECT_FALSE((Credentials{.tls = Tls(), .token = "t"}.WouldExposeToken("elsewhere:1")));
  EXPECT_FALSE((Credentials{.token = "t", .token_in_clear = true}.WouldExposeToken("elsewhere:1")));
  EXPECT_FALSE(Credentials().WouldExposeToken("elsewhere:1"));
}

}  // namespace
}  // namespace semscene::test
