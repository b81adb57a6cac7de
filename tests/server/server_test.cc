#include "server/server.h"

#include <grpcpp/channel.h>

#include <atomic>
#include <thread>
#include <vector>

#include "base/file.h"
#include "client/client.h"
#include "core/model/model_file.h"
#include "support/files.h"
#include "support/pictures.h"

namespace semscene {
namespace {

using testing::Contains;
using testing::HasSubstr;

ServerOptions OnAFreePort() {
  return {.models = {BuiltInModelPath()}, .listen = "127.0.0.1:0", .workers = 2};
}

v1::ClassifyRequest RequestFor(const std::string& image, const std::string& id = "") {
  v1::ClassifyRequest request;
  request.set_id(id);
  request.set_image(image);
  return request;
}

// Sends them all on one stream, and returns the answers and the status.
auto ThroughAStream(const Client& client, const std::vector<v1::ClassifyRequest>& requests) {
  grpc::ClientContext context;
  const auto stream = client.stub().ClassifyStream(&context);
  std::jthread sender([&] {
    for (const v1::ClassifyRequest& request : requests) stream->Write(request);
    stream->WritesDone();
  });
  std::vector<v1::ClassifyResponse> answers;
  for (v1::ClassifyResponse answer; stream->Read(&answer);) answers.push_back(answer);
  sender.join();
  return std::pair(answers, stream->Finish());
}

TEST(ServerTest, ListsItsModelAndClassifiesOnARealPort) {
  const Server server(OnAFreePort());
  const Client client(Connect(server.address()));
  const v1::ListModelsResponse list = client.ListModels();
  ASSERT_EQ(list.models_size(), 1);
  EXPECT_EQ(list.models(0).name(), "outdoor");
  EXPECT_EQ(list.models(0).version(), ReadModelFile(BuiltInModelPath()).version);
  EXPECT_THAT(list.models(0).classes(), Contains("coast"));

  v1::ClassifyRequest request = RequestFor(test::SceneJpeg(0, 1), "first");
  const v1::ClassifyResponse answer = client.Classify(request);
  EXPECT_EQ(answer.id(), "first");
  EXPECT_EQ(answer.model_version(), list.models(0).version());
  float total = 0;
  for (const v1::ClassScore& score : answer.classes()) total += score.probability();
  EXPECT_NEAR(total, 1, 1e-5);

  EXPECT_THAT([&] { client.Classify(RequestFor("")); }, test::FailsWith("empty"));
  EXPECT_THAT([&] { client.Classify(RequestFor(request.image(), std::string(5000, 'x'))); },
              test::FailsWith("the id is longer"));
  request.set_model("indoor");
  EXPECT_THAT([&] { client.Classify(request); }, test::FailsWith("this server has outdoor"));
}

TEST(ServerTest, AStreamKeepsItsOrderAndGoesOnPastBadImages) {
  const Server server(OnAFreePort());
  const Client client(Connect(server.address()));
  std::vector<v1::ClassifyRequest> requests;
  requests.reserve(40);
  for (int i = 0; i < 40; ++i) {
    const Size size = i % 8 == 0 ? Size{1000, 800} : Size{96, 96};  // So that workers overtake.
    requests.push_back(RequestFor(test::SceneJpeg(i % 4, i, size), std::to_string(i)));
  }
  requests[20].set_image("no photo");
  requests[21].set_model("indoor");

  const auto [answers, status] = ThroughAStream(client, requests);
  ASSERT_TRUE(status.ok()) << status.error_message();
  ASSERT_EQ(answers.size(), requests.size());
  EXPECT_EQ(answers[20].error().code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(answers[20].model(), "outdoor");
  EXPECT_THAT(answers[21].error().message(), HasSubstr("no model named"));
  for (int i = 0; i < 40; ++i) {
    EXPECT_EQ(answers[i].id(), requests[i].id());
    if (i == 20 || i == 21) continue;
    EXPECT_EQ(answers[i].DebugString(), client.Classify(requests[i]).DebugString());
  }
}

TEST(ServerTest, InProcessItOpensNoPortAndRefusesNothing) {
  Server server({.models = {BuiltInModelPath()},
                 .listen = "",
                 .workers = 1,
                 .max_queue = 1,
                 .max_request_megabytes = 0});
  EXPECT_EQ(server.address(), "");
  const Client client(server.InProcessChannel());
  const v1::ClassifyRequest request = RequestFor(test::SceneJpeg(0, 1));
  std::vector<std::jthread> callers(16);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] { EXPECT_NO_THROW(client.Classify(request)); });
  }
}

TEST(ServerTest, ListeningServerRejectsUnidentifiedPeer) {
  Server server(OnAFreePort());
  const Client client(server.InProcessChannel());
  EXPECT_THAT([&] { client.ListModels(); }, test::FailsWith("no connection for the peer"));
}

TEST(ServerTest, EndsACallWhoseRequestNeverComesButNotAnIdleStream) {
  ServerOptions options = OnAFreePort();
  options.stall_seconds = 0.2;
  const Server server(options);
  const auto channel = Connect(server.address());
  grpc::ClientContext idle_context;
  const auto idle = v1::SceneClassifier::NewStub(channel)->ClassifyStream(&idle_context);

  // A unary call, made as a stream so that its request can be withheld.
  grpc::ClientContext context;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::ClassifyRequest, v1::ClassifyResponse>>
      stalled(grpc::internal::ClientReaderWriterFactory<v1::ClassifyRequest, v1::ClassifyResponse>::
                  Create(channel.get(),
                         {"/semscene.v1.SceneClassifier/Classify",
                          grpc::internal::RpcMethod::BIDI_STREAMING},
                         &context));
  EXPECT_EQ(stalled->Finish().error_message(), "the request stopped arriving");

  v1::ClassifyResponse answer;
  ASSERT_TRUE(idle->Write(RequestFor(test::SceneJpeg(0, 1))) && idle->Read(&answer));
  EXPECT_FALSE(answer.has_error());
  idle_context.TryCancel();
}

TEST(ServerTest, CallersReloadsAndShutdownMayAllOverlap) {
  const test::TempDir folder;
  v1::Model model = ReadModelFile(BuiltInModelPath()).model;
  ServerOptions options = OnAFreePort();
  options.models = {folder.Write("scenes.semscene", SerialiseModel(model))};
  auto server = std::make_unique<Server>(options);
  const Client watcher(Connect(server->address()));

  const std::vector requests(5, RequestFor(test::SceneJpeg(1, 1)));
  std::atomic<bool> stopping = false;
  std::atomic<int> answered = 0;
  const auto call = [&](const Client& client, bool as_stream) {
    for (grpc::Status status; status.ok(); ++answered) {
      grpc::ClientContext context;
      v1::ClassifyResponse answer;
      status = as_stream ? ThroughAStream(client, requests).second
                         : client.stub().Classify(&context, requests[0], &answer);
      EXPECT_TRUE(status.ok() || (stopping && status.error_code() == grpc::UNAVAILABLE))
          << status.error_code() << " " << status.error_message();
    }
  };
  std::vector<std::jthread> callers(4);
  for (int i = 0; i < 4; ++i) {
    callers[i] = std::jthread(
        [&, i, address = server->address()] { call(Client(Connect(address)), i % 2); });
  }
  for (int turn = 0; turn < 3; ++turn) {
    model.set_temperature(model.temperature() * 1.1F);
    WriteModelFile(model, options.models[0]);
    const std::string version = ReadModelFile(options.models[0]).version;
    while (watcher.Classify(requests[0]).model_version() != version) std::this_thread::yield();
  }
  EXPECT_GT(answered, 0);
  stopping = true;
  server.reset();
}

}  // namespace
}  // namespace semscene
