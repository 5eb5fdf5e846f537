// Streams and kernels for JavaScript.
#include <utility>

#include "bindings.h"
#include "scheduler.h"

namespace rankwise {
namespace {

struct Kernel {
  Device& device;
  CUfunction function;
};

class KernelLaunch : public Launch {
 public:
  KernelLaunch(std::shared_ptr<Stream> stream, CUfunction function, Napi::Uint32Array shape,
               Napi::Uint8Array parameters, Napi::Uint32Array offsets)
      : Launch(nullptr, std::move(stream)),
        function_(function),
        parameters_(parameters.Data(), parameters.Data() + parameters.ElementLength()) {
    std::copy_n(shape.Data(), shape_.size(), shape_.begin());
    for (const uint32_t offset : std::span(offsets.Data(), offsets.ElementLength())) {
      pointers_.push_back(&parameters_[offset]);
    }
  }

  void enqueue(CUstream handle) override {
    const auto [gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes] = shape_;
    CHECKED(cuda, cuLaunchKernel, function_, gridX, gridY, gridZ, blockX, blockY, blockZ,
            sharedBytes, handle, pointers_.data(), nullptr);
  }

  void retire(bool) override { memories.clear(); }

  std::vector<std::shared_ptr<Memory>> memories;

 private:
  const CUfunction function_;
  std::array<uint32_t, 7> shape_;
  std::vector<uint8_t> parameters_;
  std::vector<void*> pointers_;
};

template <typename T>
Napi::Value external(Napi::Env env, T value) {
  return Napi::External<T>::New(env, new T(std::move(value)),
                                [](Napi::Env, T* own) { delete own; });
}

std::shared_ptr<Stream>& shareOf(const Napi::Value& handle) {
  return *handle.As<Napi::External<std::shared_ptr<Stream>>>().Data();
}

Napi::Value createStream(Arguments in) {
  return external(in.Env(), std::make_shared<Stream>(Device::get(integer(in[0]))));
}

Napi::Value wrapStream(Arguments in) {
  Device& device = Device::get(integer(in[0]));
  const auto handle = reinterpret_cast<CUstream>(pointer(in[1]));
  if (!device.owns(handle)) throw Napi::RangeError::New(in.Env(), "it is no stream of that GPU");
  return external(in.Env(), std::make_shared<Stream>(device, handle));
}

void disposeStream(Arguments in) { shareOf(in[0]).reset(); }

// In slices, so that a worker can be terminated.
Napi::Value awaitQueued(Arguments in) {
  const auto stream = streamOf(in[0]);
  const auto slice = std::chrono::milliseconds(50);
  return Napi::Boolean::New(in.Env(), stream->device.scheduler().awaitQueued(stream->last, slice));
}

void synchronize(Arguments in) {
  const auto stream = streamOf(in[0]);
  const Device::Scope scope(stream->device);
  CHECKED(cuda, cuStreamSynchronize, stream->handle());
}

Napi::Value computeCapability(Arguments in) {
  return Napi::Number::New(in.Env(), Device::get(integer(in[0])).computeCapability());
}

Napi::Value loadKernel(Arguments in) {
  Device& device = Device::get(integer(in[0]));
  const std::string ptx = in[1].As<Napi::String>(), name = in[2].As<Napi::String>();
  return external(in.Env(), Kernel{device, device.loadKernel(ptx.c_str(), name.c_str())});
}

void launchKernel(Arguments in) {
  const auto [device, function] = *in[0].As<Napi::External<Kernel>>().Data();
  Scheduler& scheduler = device.scheduler();
  const auto stream = in[1].IsUndefined() ? scheduler.defaultStream : streamOf(in[1]);
  const auto launch =
      std::make_shared<KernelLaunch>(stream, function, in[2].As<Napi::Uint32Array>(),
                                     in[3].As<Napi::Uint8Array>(), in[4].As<Napi::Uint32Array>());
  const auto handles = in[5].As<Napi::Array>();
  for (uint32_t index = 0, length = handles.Length(); index < length; ++index) {
    launch->memories.push_back(memoryOf(handles[index]));
    launch->memories.back()->addPrerequisite(launch->prerequisites);
  }
  {
    const Scheduler::Lock lock = scheduler.lock();
    for (const auto& memory : launch->memories) launch->follow(memory->lastKernel);
    for (const auto& memory : launch->memories) memory->lastKernel = launch;
    stream->append(launch);
    scheduler.add(stream->queue, launch);
  }
  scheduler.handOff();
  scheduler.throwIfRefused(*launch);
}

}  // namespace

std::shared_ptr<Stream> streamOf(const Napi::Value& handle) {
  if (handle.IsUndefined()) return nullptr;
  if (!shareOf(handle)) throw std::logic_error("the stream has been disposed of");
  return shareOf(handle);
}

void exportStreams(Napi::Object exports) {
  EXPORT(createStream);
  EXPORT(wrapStream);
  EXPORT(disposeStream);
  EXPORT(awaitQueued);
  EXPORT(synchronize);
  EXPORT(computeCapability);
  EXPORT(loadKernel);
  EXPORT(launchKernel);
}

}  // namespace rankwise
