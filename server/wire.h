// Between gRPC's byte buffers and messages.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

namespace semscene {

grpc::ByteBuffer Serialised(const google::protobuf::Message& message);

// Empties `bytes` into `message`, and returns about how much memory that now takes. Throws if they
// are not such a message, or if they hold so many small fields that parsing would multiply them.
size_t Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

}  // namespace semscene
