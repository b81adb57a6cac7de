#include "client/photo_stream.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/channel.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "client/servers.h"

namespace semscene {
namespace {

constexpr auto kStreamTime = std::chrono::seconds(2);

// An upper bound on the bytes that a message adds to its image: the gRPC prefix and the model name.
constexpr size_t kMessageOverheadBytes = 512;

struct LoadedPhoto {
  size_t number;
  std::string bytes;
  bool is_suspect;
  ByteBudget::Reservation in_flight_reservation;
  ByteBudget::Reservation send_reservation;
};

struct SentImage {
  size_t number;
  size_t message_bytes;
  ByteBudget::Reservation in_flight_reservation;
};

// Returns nothing at `until`, on `stop`, or if the next image's message would exceed `max_bytes`.
std::optional<LoadedPhoto> NextReadable(WorkQueue& queue, const StreamOptions& options,
                                        size_t max_bytes, const std::stop_token& stop,
                                        WorkQueue::Clock::time_point until) {
  while (const std::optional<WorkQueue::Ticket> ticket = queue.Take(stop, until)) {
    std::error_code error_code;
    size_t size = std::filesystem::file_size(ticket->path, error_code);
    if (error_code) size = 0;
    LoadedPhoto image{.number = ticket->number, .is_suspect = ticket->is_suspect};
    if (size + kMessageOverheadBytes <= max_bytes) {
      image.in_flight_reservation = options.budgets.in_flight.Reserve(size, stop, until);
    }
    if (image.in_flight_reservation)
      image.send_reservation = options.budgets.send.Reserve(size, stop, until);
    if (!image.send_reservation) {
      queue.Return(ticket->number);
      break;
    }
    try {
      image.bytes = options.read_image(ticket->path);
      return image;
    } catch (const Error& error) {
      queue.Fail(ticket->number, error);
    }
  }
  return std::nullopt;
}

// What makes a response no answer to its photo: something about the server.
std::optional<Error> TroubleIn(const v1::ClassifyResponse& response, const v1::ModelInfo& model) {
  if (!response.has_error()) {
    if (response.model_version() == model.version()) return std::nullopt;
    return OtherVersion(model, response.model_version());
  }
  const int code = response.error().code();
  if (code == grpc::INVALID_ARGUMENT || code == grpc::INTERNAL) return std::nullopt;
  return Error(ToErrorCode(code), "{}", response.error().message());
}

// Returns a serialized ClassifyRequest that owns `image`, which Protobuf's serializer would copy.
grpc::ByteBuffer SerializeRequest(const std::string& model_name, std::string image) {
  using google::protobuf::internal::WireFormatLite;
  v1::ClassifyRequest request;
  request.set_model(model_name);
  std::array<uint8_t, 16> field_header{};
  const uint8_t* header_end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(
      image.size(), WireFormatLite::WriteTagToArray(v1::ClassifyRequest::kImageFieldNumber,
                                                    WireFormatLite::WIRETYPE_LENGTH_DELIMITED,
                                                    field_header.data()));
  auto* owner = new std::string(std::move(image));
  const std::array slices = {
      grpc::Slice(request.SerializeAsString()),
      grpc::Slice(field_header.data(), header_end - field_header.data()),
      grpc::Slice(
          owner->data(), owner->size(), [](void* data) { delete static_cast<std::string*>(data); },
          owner)};
  return {slices.data(), slices.size()};
}

class PhotoStream {
 public:
  PhotoStream(const Client& client, const v1::ModelInfo& model, WorkQueue& queue,
              const StreamOptions& options)
      : model_(model), queue_(queue), options_(options) {
    client.Authorise(context_);
    context_.set_deadline(std::chrono::system_clock::now() + kStreamTime + options.timeout);
    // As the stub's ClassifyStream(), but for requests that are already serialized.
    stream_.reset(
        grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, v1::ClassifyResponse>::Create(
            &client.channel(),
            {"/semscene.v1.SceneClassifier/ClassifyStream",
             grpc::internal::RpcMethod::BIDI_STREAMING},
            &context_));
  }

  StreamOutcome Run(LoadedPhoto first, const std::stop_token& stop) {
    const std::stop_callback cancel(stop, [&] { context_.TryCancel(); });
    std::jthread receiver([&] { Receive(); });
    Send(std::move(first));
    receiver.join();

    const grpc::Status status = stream_->Finish();
    if (status.ok() && sent_.empty()) return outcome_;
    std::string cause = status.ok() ? "the stream ended early" : status.error_message();
    // At its size limit, a proxy sends HTTP status 413, resets the stream, or both.
    if (cause.ends_with("header with status: 413") ||
        cause.ends_with("RST_STREAM with error code 0") ||
        cause.ends_with("RST_STREAM with error code 2")) {
      outcome_.inferred_max_bytes = std::max(acknowledged_bytes_, written_bytes_ / 2);
      cause += "; a proxy may limit the request size, as nginx's client_max_body_size does";
    }
    const grpc::StatusCode code = status.ok() ? grpc::UNAVAILABLE : status.error_code();
    // gRPC reports a message over a proxy's size limit as it does overload.
    const bool is_busy = code == grpc::RESOURCE_EXHAUSTED && !cause.contains("larger than");
    for (const SentImage& image : sent_) {
      is_busy || IsRefusal(code) ? queue_.Return(image.number)
                                 : queue_.ReturnFromBreak(image.number, cause);
    }
    outcome_.timed_out = code == grpc::DEADLINE_EXCEEDED;
    outcome_.trouble =
        Error(ToErrorCode(code), "{}", outcome_.timed_out ? "it does not answer" : cause);
    return outcome_;
  }

 private:
  // About a second's work: enough for a long link, and little for a slow server to sit on.
  size_t Window() const {
    return std::clamp<size_t>(std::max(options_.earlier_answers, outcome_.answers) / 2, 8, 512);
  }

  void Send(std::optional<LoadedPhoto> photo) {
    const auto until = WorkQueue::Clock::now() + kStreamTime;
    const std::stop_token ended = ended_.get_token();
    const auto read_next = [&] {
      return NextReadable(queue_, options_,
                          options_.max_bytes - std::min(written_bytes_, options_.max_bytes), ended,
                          until);
    };
    for (; photo; photo = read_next()) {
      if (!Write(*std::exchange(photo, std::nullopt))) return;
      std::unique_lock lock(mutex_);
      if (sent_.size() >= Window()) room_.wait(lock, ended, [&] { return HasRoom(); });
    }
    stream_->WritesDone();
  }

  bool Write(LoadedPhoto photo) {
    const size_t message_bytes = photo.bytes.size() + kMessageOverheadBytes;
    written_bytes_ += message_bytes;
    std::unique_lock lock(mutex_);
    sent_.push_back({photo.number, message_bytes, std::move(photo.in_flight_reservation)});
    lock.unlock();
    return stream_->Write(SerializeRequest(model_.name(), std::move(photo.bytes)));
  }

  // Sending in bursts takes fewer wake-ups than topping up after each answer.
  bool HasRoom() const { return sent_.size() <= Window() * 3 / 4; }

  void Receive() {
    for (v1::ClassifyResponse response; stream_->Read(&response);) {
      const std::lock_guard lock(mutex_);
      if (sent_.empty()) continue;
      if (std::optional<Error> trouble = TroubleIn(response, model_)) {
        outcome_.trouble = std::move(trouble);
        ended_.request_stop();
        queue_.Return(sent_.front().number);
      } else {
        ++outcome_.answers;
        queue_.Answer(sent_.front().number, std::exchange(response, {}));
      }
      acknowledged_bytes_ += sent_.front().message_bytes;
      sent_.pop_front();
      if (HasRoom()) room_.notify_one();
    }
    ended_.request_stop();
  }

  const v1::ModelInfo& model_;
  WorkQueue& queue_;
  StreamOptions options_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<grpc::ByteBuffer, v1::ClassifyResponse>> stream_;
  std::stop_source ended_;
  size_t written_bytes_ = 0;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::deque<SentImage> sent_;
  size_t acknowledged_bytes_ = 0;
  StreamOutcome outcome_;
};

}  // namespace

StreamOutcome StreamPhotos(const Client& client, const v1::ModelInfo& model, WorkQueue& queue,
                           const StreamOptions& options, const std::stop_token& stop) {
  std::optional<LoadedPhoto> first =
      NextReadable(queue, options, SIZE_MAX, stop, WorkQueue::Clock::now() + kStreamTime);
  if (!first) return {};
  try {
    // A server that is gone already must not count against the photo.
    if (first->is_suspect) client.ListModels(stop);
  } catch (const Error& error) {
    queue.Return(first->number);
    return {.trouble = error};
  }
  return PhotoStream(client, model, queue, options).Run(std::move(*first), stop);
}

Error OtherVersion(const v1::ModelInfo& model, const std::string& version) {
  return {ErrorCode::kNotFound,
          "it has version {} of the model \"{}\", and this job uses version {}", version,
          model.name(), model.version()};
}

}  // namespace semscene
