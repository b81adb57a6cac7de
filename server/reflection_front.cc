// gRPC's own reflection service would bring threads of its own, and pass by the token check.
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <utility>

#include "grpc/reflection/v1/reflection.pb.h"
#include "server/fronts.h"
#include "server/unary.h"

namespace semscene {
namespace {

namespace reflection = grpc::reflection::v1;

// The file and then all that it imports.
void AddFiles(const google::protobuf::FileDescriptor& file,
              reflection::FileDescriptorResponse& to) {
  google::protobuf::FileDescriptorProto description;
  file.CopyTo(&description);
  std::string bytes = description.SerializeAsString();
  if (std::ranges::count(to.file_descriptor_proto(), bytes) > 0) return;
  to.add_file_descriptor_proto(std::move(bytes));
  for (int i = 0; i < file.dependency_count(); ++i) AddFiles(*file.dependency(i), to);
}

reflection::ServerReflectionResponse Reflect(const reflection::ServerReflectionRequest& request,
                                             const std::vector<std::string>& services) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  const google::protobuf::FileDescriptor* file = nullptr;
  if (request.has_file_by_filename()) file = pool.FindFileByName(request.file_by_filename());
  if (request.has_file_containing_symbol()) {
    file = pool.FindFileContainingSymbol(request.file_containing_symbol());
  }

  reflection::ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  if (file != nullptr) {
    AddFiles(*file, *response.mutable_file_descriptor_response());
  } else if (request.has_list_services()) {
    for (const std::string& name : services) {
      response.mutable_list_services_response()->add_service()->set_name(name);
    }
  } else if (request.has_all_extension_numbers_of_type()) {  // No message of ours has any.
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        request.all_extension_numbers_of_type());
  } else {
    response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    response.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return response;
}

void ReflectNext(const std::shared_ptr<const std::vector<std::string>>& services,
                 const std::shared_ptr<RpcCall>& call) {
  call->Read([services, call](bool ok) {
    if (!ok) return call->Finish();
    FinishIfThrows(*call, [&] {
      reflection::ServerReflectionRequest request;
      call->Take(request);
      call->Write(Reflect(request, *services), [=](bool) { ReflectNext(services, call); });
    });
  });
}

}  // namespace

RpcMethods ReflectionMethods(Service& service, std::vector<std::string> names) {
  names.emplace_back("grpc.reflection.v1.ServerReflection");
  const auto services = std::make_shared<const std::vector<std::string>>(std::move(names));
  const auto handler = [&service, services](const std::shared_ptr<RpcCall>& call) {
    // Tools keep this stream open for as long as they run.
    const auto on_stop = std::make_shared<std::stop_callback<std::function<void()>>>(
        service.stopping.get_token(), [call] { call->Finish(ShuttingDown()); });
    call->OnOver([on_stop] {});
    ReflectNext(services, call);
  };
  const RpcCall::Method method{.handler = handler, .streams_requests = true};
  return {{"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", method},
          {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", method}};
}

}  // namespace semscene
