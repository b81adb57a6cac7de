#include "server/wire.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "base/error.h"

namespace semscene {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::Message>;
using Field = google::protobuf::FieldDescriptor;
using WireFormat = google::protobuf::internal::WireFormatLite;

// An empty nested message is two bytes on the wire, and about this many once parsed.
constexpr size_t kBytesPerField = 160;
constexpr size_t kMaxFields = 50'000;

// Adds up the fields, nested ones included, without storing any. False if they are malformed.
bool CountFields(google::protobuf::io::CodedInputStream& in,
                 const google::protobuf::Descriptor& type, size_t& count) {
  while (const uint32_t tag = in.ReadTag()) {
    if (++count > kMaxFields) return true;
    const WireFormat::WireType kind = WireFormat::GetTagWireType(tag);
    if (kind != WireFormat::WIRETYPE_LENGTH_DELIMITED) {
      if (kind == WireFormat::WIRETYPE_START_GROUP || !WireFormat::SkipField(&in, tag))
        return false;
      continue;
    }
    int size = 0;
    if (!in.ReadVarintSizeAsInt(&size)) return false;
    const Field* field = type.FindFieldByNumber(WireFormat::GetTagFieldNumber(tag));
    if (field != nullptr && field->type() == Field::TYPE_MESSAGE) {
      const auto [outer, depth_left] = in.IncrementRecursionDepthAndPushLimit(size);
      if (depth_left < 0 || !CountFields(in, *field->message_type(), count)) return false;
      if (count > kMaxFields) return true;
      if (!in.DecrementRecursionDepthAndPopLimit(outer)) return false;
      continue;
    }
    // A packed integer can grow from one byte to eight, in an array that doubles.
    if (field != nullptr && field->is_packable() && field->type() != Field::TYPE_FLOAT) {
      count += size / (kBytesPerField / 16);
    }
    if (!in.Skip(size)) return false;
  }
  return true;
}

}  // namespace

grpc::ByteBuffer Serialised(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool owned = false;
  Codec::Serialize(message, &bytes, &owned);
  return bytes;
}

size_t Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  const size_t size = bytes.Length();
  size_t fields = 0;
  const bool well_formed = [&] {
    grpc::ProtoBufferReader reader(&bytes);
    google::protobuf::io::CodedInputStream in(&reader);
    return CountFields(in, *message.GetDescriptor(), fields);
  }();
  const bool parsed =
      well_formed && fields <= kMaxFields && Codec::Deserialize(&bytes, &message).ok();
  bytes.Clear();
  if (fields > kMaxFields) throw InvalidInput("the request has over {} fields", kMaxFields);
  if (!parsed) throw InvalidInput("the request is not a valid {}", message.GetTypeName());
  return size + fields * kBytesPerField;
}

}  // namespace semscene
