// The gRPC services. Each only translates to and from Service, which must outlive it.
#pragma once

#include <string>
#include <vector>

#include "server/rpc_call.h"
#include "server/service.h"

namespace semscene {

// semscene.v1.SceneClassifier.
RpcMethods NativeMethods(Service& service);

// inference.GRPCInferenceService, the Open Inference Protocol.
RpcMethods InferenceMethods(Service& service);

// grpc.health.v1.Health, for the server and for each of the named services.
RpcMethods HealthMethods(Service& service, const std::vector<std::string>& names);

// grpc.reflection.v1.ServerReflection, which lists the named services and itself.
RpcMethods ReflectionMethods(Service& service, std::vector<std::string> names);

}  // namespace semscene
