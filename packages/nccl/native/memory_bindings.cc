// Device memory for JavaScript: handles that let go of it when told to, or when collected.
#include <utility>

#include "bindings.h"
#include "scheduler.h"

namespace rankwise {
namespace {

struct Handle {
  std::shared_ptr<Memory> memory;
  // What the garbage collector has been told that the handle weighs.
  int64_t weight;
  // Kernels keep the memory after the handle has let go of it.
  const std::weak_ptr<Memory> observed = memory;

  void letGo(Napi::Env env) {
    if (!memory) return;
    Allocator& allocator = memory->device.allocator();
    memory.reset();
    allocator.trim();
    Napi::MemoryManagement::AdjustExternalMemory(env, -std::exchange(weight, 0));
  }
};

Handle& handleOf(const Napi::Value& value) { return *value.As<Napi::External<Handle>>().Data(); }

Napi::Value describe(Napi::Env env, const std::shared_ptr<Memory>& memory, int64_t weight) {
  Napi::MemoryManagement::AdjustExternalMemory(env, weight);
  const auto finalize = [](Napi::Env env, Handle* handle) {
    std::unique_ptr<Handle>(handle)->letGo(env);
  };
  auto result = Napi::Object::New(env);
  result["handle"] = Napi::External<Handle>::New(env, new Handle{memory, weight}, finalize);
  result["address"] = Napi::BigInt::New(env, static_cast<uint64_t>(memory->address));
  result["deviceIndex"] = memory->device.ordinal();
  return result;
}

Napi::Value allocate(Arguments in) {
  Device& device = Device::get(integer(in[0]));
  const int64_t bytes = integer(in[1]);
  const Device::Scope scope(device);
  const auto memory = device.allocator().allocate(Allocator::kTensor, bytes);
  if (in[2].ToBoolean() && bytes > 0) device.zero(*memory, bytes);
  return describe(in.Env(), memory, bytes);
}

Napi::Value wrap(Arguments in) {
  std::optional<CUstream> stream;
  if (!in[2].IsUndefined()) stream = reinterpret_cast<CUstream>(pointer(in[2]));
  try {
    return describe(in.Env(), Device::wrap(pointer(in[0]), integer(in[1]), stream), 0);
  } catch (const std::invalid_argument& error) {
    throw Napi::RangeError::New(in.Env(), error.what());
  }
}

void dispose(Arguments in) { handleOf(in[0]).letGo(in.Env()); }

Napi::Value hasPendingKernel(Arguments in) {
  const auto memory = handleOf(in[0]).observed.lock();
  if (!memory) return Napi::Boolean::New(in.Env(), false);
  Scheduler::Lock lock = memory->device.scheduler().lock();
  const bool isPending = memory->lastKernel && memory->lastKernel->state != Launch::State::kDone;
  lock.unlock();
  return Napi::Boolean::New(in.Env(), isPending);
}

void upload(Arguments in) {
  Memory& memory = *memoryOf(in[0]);
  memory.device.upload(memory, integer(in[1]), dataOf(in[2]), integer(in[3]));
}

void download(Arguments in) {
  Memory& memory = *memoryOf(in[0]);
  memory.device.download(memory, integer(in[1]), dataOf(in[2]), integer(in[3]));
}

}  // namespace

const std::shared_ptr<Memory>& memoryOf(const Napi::Value& handle) {
  const auto& memory = handleOf(handle).memory;
  if (!memory) throw std::logic_error("the memory has been disposed of");
  return memory;
}

void exportMemory(Napi::Object exports) {
  EXPORT(allocate);
  EXPORT(wrap);
  EXPORT(dispose);
  EXPORT(hasPendingKernel);
  EXPORT(upload);
  EXPORT(download);
}

}  // namespace rankwise
