#include <algorithm>
#include <mutex>
#include <utility>

#include "grpc/health/v1/health.pb.h"
#include "server/fronts.h"
#include "server/unary.h"

namespace semscene {
namespace {

using HealthRequest = grpc::health::v1::HealthCheckRequest;
using Health = grpc::health::v1::HealthCheckResponse;

Health HealthOf(const Service& service, bool is_known) {
  Health health;
  health.set_status(!is_known                           ? Health::SERVICE_UNKNOWN
                    : service.draining.stop_requested() ? Health::NOT_SERVING
                                                        : Health::SERVING);
  return health;
}

// Sends the status, and again when it changes, until the caller leaves or the server stops.
class HealthWatch : public std::enable_shared_from_this<HealthWatch> {
 public:
  HealthWatch(Service& service, std::shared_ptr<RpcCall> call, bool is_known)
      : service_(service), call_(std::move(call)), is_known_(is_known) {}

  void Start() {
    const auto update = [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->Update(/*written=*/false);
    };
    update();
    on_drain_.emplace(service_.draining.get_token(), update);
    on_stop_.emplace(service_.stopping.get_token(), update);
    call_->OnOver([self = shared_from_this()] { self->call_->Finish(); });
  }

 private:
  void Update(bool written) {
    const std::lock_guard lock(mutex_);
    if (writing_ && !written) return;
    const Health health = HealthOf(service_, is_known_);
    writing_ = std::exchange(sent_, health.status()) != health.status() &&
               call_->Write(health, [self = shared_from_this()](bool) { self->Update(true); });
    if (!writing_ && service_.stopping.stop_requested()) call_->Finish(ShuttingDown());
  }

  Service& service_;
  std::shared_ptr<RpcCall> call_;
  bool is_known_;
  std::mutex mutex_;
  Health::ServingStatus sent_ = Health::UNKNOWN;
  bool writing_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_drain_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace

RpcMethods HealthMethods(Service& service, const std::vector<std::string>& names) {
  const auto is_known = [names](const HealthRequest& request) {
    return request.service().empty() || std::ranges::count(names, request.service()) > 0;
  };
  const auto check = [&service, is_known](const HealthRequest& request) {
    if (!is_known(request)) throw Error(ErrorCode::kNotFound, "there is no such service");
    return HealthOf(service, true);
  };
  const auto list = [&service, names](const grpc::health::v1::HealthListRequest& /*request*/) {
    grpc::health::v1::HealthListResponse response;
    const Health health = HealthOf(service, true);
    (*response.mutable_statuses())[""] = health;
    for (const std::string& name : names) (*response.mutable_statuses())[name] = health;
    return response;
  };
  const auto watch = [&service, is_known](const std::shared_ptr<RpcCall>& call) {
    ReadOne<HealthRequest>(call, [&service, is_known, call](const HealthRequest& request, size_t) {
      std::make_shared<HealthWatch>(service, call, is_known(request))->Start();
    });
  };
  return {{"/grpc.health.v1.Health/Check", Immediate<HealthRequest>(check, /*is_probe=*/true)},
          {"/grpc.health.v1.Health/List",
           Immediate<grpc::health::v1::HealthListRequest>(list, /*is_probe=*/true)},
          {"/grpc.health.v1.Health/Watch", {.handler = watch, .is_probe = true}}};
}

}  // namespace semscene
