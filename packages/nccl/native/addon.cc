// The addon's entry point.
#include "bindings.h"

namespace rankwise {
namespace {

Napi::Value openDriver(Arguments in) { return Napi::Number::New(in.Env(), loadDriver()); }

Napi::Value openNccl(Arguments in) {
  return Napi::Number::New(in.Env(), loadNccl(in[0].As<Napi::String>()));
}

Napi::Object initialize(Napi::Env, Napi::Object exports) {
  EXPORT(openDriver);
  EXPORT(openNccl);
  exportMemory(exports);
  exportStreams(exports);
  exportGroups(exports);
  exportNvrtc(exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(rankwise_nccl, initialize)

}  // namespace rankwise
