// Groups for JavaScript, each as the handle that a control plane takes for a data plane.
#include "bindings.h"
#include "group.h"

namespace rankwise {
namespace {

struct GroupHandle : rankwise_data_plane {
  std::shared_ptr<Group> group;
};

Group& groupOf(const Napi::Value& value) {
  return *static_cast<GroupHandle*>(value.As<Napi::External<rankwise_data_plane>>().Data())->group;
}

Napi::Value createGroup(Arguments in) {
  const auto group =
      std::make_shared<Group>(Device::get(integer(in[0])), integer(in[1]), integer(in[2]));
  auto* const handle = new GroupHandle{group->hooks(), group};
  handle->checks_calls = in[3].ToBoolean();
  handle->heartbeat_timeout_ms = in[4].As<Napi::Number>();
  return Napi::External<rankwise_data_plane>::New(
      in.Env(), handle, [handle](Napi::Env, rankwise_data_plane*) { delete handle; });
}

Napi::Value prepare(Arguments in) {
  const auto job = std::make_shared<Job>(static_cast<const double*>(dataOf(in[1])));
  const auto regions = in[2].As<Napi::Array>();
  for (uint32_t index = 0, length = regions.Length(); index < length; ++index) {
    const Napi::Value region = regions[index];
    region.IsExternal() ? job->addRegion(memoryOf(region)) : job->addRegion(dataOf(region));
  }
  job->stream = streamOf(in[3]);
  return Napi::Number::New(in.Env(), groupOf(in[0]).prepare(job));
}

Napi::Value split(Arguments in) {
  const int color = in[1].IsUndefined() ? NCCL_SPLIT_NOCOLOR : integer(in[1]);
  return Napi::Number::New(in.Env(), groupOf(in[0]).split(color, integer(in[2])));
}

void inheritSplit(Arguments in) { groupOf(in[0]).inheritSplit(groupOf(in[1]), integer(in[2])); }

void inheritRevoked(Arguments in) {
  const auto lost = in[2].As<Napi::Int32Array>();
  groupOf(in[0]).inheritRevoked(groupOf(in[1]), {lost.Data(), lost.Data() + lost.ElementLength()});
}

}  // namespace

void exportGroups(Napi::Object exports) {
  EXPORT(createGroup);
  EXPORT(prepare);
  EXPORT(split);
  EXPORT(inheritSplit);
  EXPORT(inheritRevoked);
}

}  // namespace rankwise
