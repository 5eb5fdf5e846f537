// Groups for JavaScript. They go by number, so that two JavaScript threads can share one.
#include <cstring>

#include "bindings.h"
#include "group.h"
#include "held_memory.h"

namespace rankwise {
namespace {

void deliver(Napi::Env env, Napi::Function callback, std::nullptr_t*, void* id) {
  if (env) callback({Napi::Number::New(env, reinterpret_cast<uintptr_t>(id))});
}

using Notifier = Napi::TypedThreadSafeFunction<std::nullptr_t, void, deliver>;

struct SharedGroup : Group {
  SharedGroup(Device& device, Notifier notifier)
      : Group(device,
              [notifier](uint64_t id) { notifier.NonBlockingCall(reinterpret_cast<void*>(id)); }),
        notifier(notifier) {}

  const Notifier notifier;
  // By job, the memory of its host arrays. It is kept apart from the jobs, which any thread may
  // free, because only the JavaScript thread that made the group may touch it.
  std::unordered_map<uint64_t, std::vector<HeldMemory>> held;
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<int64_t, std::shared_ptr<SharedGroup>> groups;
  std::atomic<int64_t> last = 0;
};

// Never destroyed: a process may exit while its groups' threads run.
Registry& registry = *new Registry;

std::shared_ptr<SharedGroup> groupOf(Arguments in, size_t position = 0) {
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.groups.find(integer(in[position]));
  if (found == registry.groups.end()) throw std::logic_error("the group has been destroyed");
  return found->second;
}

void destroy(int64_t number) {
  std::unique_lock lock(registry.mutex);
  const auto entry = registry.groups.extract(number);
  lock.unlock();
  if (!entry) return;
  entry.mapped()->join();
  // Not left to the destructor, which the control thread may be the one to run.
  entry.mapped()->held.clear();
}

Napi::Value textOrNothing(Napi::Env env, const std::string& text) {
  return text.empty() ? env.Undefined() : Napi::String::New(env, text);
}

Napi::Value createGroup(Arguments in) {
  Device& device = Device::get(integer(in[0]));
  const int64_t number = ++registry.last;
  // The finalizer also runs when a worker thread ends with the group open.
  const auto notifier =
      Notifier::New(in.Env(), in[1].As<Napi::Function>(), "rankwise.nccl", 0, 1, nullptr,
                    [number](Napi::Env, void*, std::nullptr_t*) { destroy(number); });
  notifier.Unref(in.Env());
  const std::lock_guard lock(registry.mutex);
  registry.groups.emplace(number, std::make_shared<SharedGroup>(device, notifier));
  return Napi::Number::New(in.Env(), number);
}

void destroyGroup(Arguments in) {
  const Notifier notifier = groupOf(in)->notifier;
  destroy(integer(in[0]));
  notifier.Release();
}

void keepAlive(Arguments in) {
  const Notifier notifier = groupOf(in)->notifier;
  in[1].ToBoolean() ? notifier.Ref(in.Env()) : notifier.Unref(in.Env());
}

Napi::Value submit(Arguments in) {
  const auto program = in[1].As<Napi::Float64Array>();
  const auto job = std::make_shared<Job>(std::span(program.Data(), program.ElementLength()));
  const auto regions = in[2].As<Napi::Array>();
  std::vector<HeldMemory> held;
  for (uint32_t index = 0, length = regions.Length(); index < length; ++index) {
    const Napi::Value region = regions[index];
    if (region.IsExternal()) {
      job->addRegion(memoryOf(region));
    } else {
      job->addRegion(dataOf(region));
      held.push_back(hold_memory(in.Env(), region));
    }
  }
  const auto group = groupOf(in);
  const bool isTaken = group->submit(job);
  if (isTaken) group->held.emplace(job->id, std::move(held));
  return Napi::Boolean::New(in.Env(), isTaken);
}

Napi::Value wait(Arguments in) {
  const auto group = groupOf(in);
  const uint64_t id = integer(in[1]);
  const Job::Outcome outcome = group->wait(id);
  if (outcome == Job::Outcome::kPending) return in.Env().Undefined();
  group->held.erase(id);
  return Napi::Boolean::New(in.Env(), outcome == Job::Outcome::kSucceeded);
}

void approve(Arguments in) { groupOf(in)->approve(integer(in[1])); }

void openLane(Arguments in) {
  const int lane = integer(in[1]);
  Lane::Membership membership{.rank = static_cast<int>(integer(in[3])),
                              .size = static_cast<int>(integer(in[4])),
                              .isLink = lane != Group::kCollectiveLane};
  const auto id = in[2].As<Napi::Uint8Array>();
  if (id.ByteLength() != sizeof membership.id) throw std::logic_error("that is no NCCL id");
  std::memcpy(&membership.id, id.Data(), sizeof membership.id);
  groupOf(in)->open(lane, membership);
}

void inherit(Arguments in) { groupOf(in)->inherit(*groupOf(in, 1)); }

Napi::Value canShrink(Arguments in) {
  const Remains::State state = groupOf(in)->inheritance();
  if (state == Remains::State::kAwaited) return in.Env().Undefined();
  return Napi::Boolean::New(in.Env(), state == Remains::State::kUsable);
}

void shrinkLane(Arguments in) {
  const auto group = groupOf(in);
  const auto lost = in[1].As<Napi::Int32Array>();
  if (group->inheritance() != Remains::State::kUsable)
    throw std::logic_error("there is nothing to shrink");
  group->open(Group::kCollectiveLane,
              {.lostRanks = {lost.Data(), lost.Data() + lost.ElementLength()}});
}

void renewLease(Arguments in) { groupOf(in)->renewLease(); }

void fail(Arguments in) { groupOf(in)->fail(in[1].As<Napi::String>(), in[2].ToBoolean()); }

void abortLanes(Arguments in) { groupOf(in)->abort(); }

Napi::Value failure(Arguments in) { return textOrNothing(in.Env(), groupOf(in)->failure()); }

void close(Arguments in) { groupOf(in)->close(); }

Napi::Value isIdle(Arguments in) { return Napi::Boolean::New(in.Env(), groupOf(in)->isIdle()); }

Napi::Value finishedOn(Arguments in) {
  return Napi::Number::New(in.Env(), groupOf(in)->finishedOn(integer(in[1])));
}

Napi::Value fault(Arguments in) { return textOrNothing(in.Env(), groupOf(in)->fault()); }

Napi::Value describeLate(Napi::Env env, const std::shared_ptr<const Job>& job) {
  if (!job) return env.Undefined();
  auto lanes = Napi::Array::New(env);
  for (const Part& part : job->parts) {
    if (part.laneId != Part::kLocal && part.awaited && !part.done)
      lanes[lanes.Length()] = part.laneId;
  }
  auto result = Napi::Object::New(env);
  result["job"] = job->id;
  result["sequence"] = job->sequence;
  result["timeoutMs"] = job->timeoutMs;
  result["ageMs"] =
      std::chrono::floor<std::chrono::milliseconds>(Clock::now() - job->submitted).count();
  result["lanes"] = lanes;
  return result;
}

Napi::Value overdue(Arguments in) { return describeLate(in.Env(), groupOf(in)->overdue()); }

Napi::Value newlySlow(Arguments in) { return describeLate(in.Env(), groupOf(in)->newlySlow()); }

}  // namespace

void exportGroups(Napi::Object exports) {
  EXPORT(createGroup);
  EXPORT(destroyGroup);
  EXPORT(keepAlive);
  EXPORT(submit);
  EXPORT(wait);
  EXPORT(approve);
  EXPORT(openLane);
  EXPORT(inherit);
  EXPORT(canShrink);
  EXPORT(shrinkLane);
  EXPORT(renewLease);
  EXPORT(fail);
  EXPORT(abortLanes);
  EXPORT(failure);
  EXPORT(close);
  EXPORT(isIdle);
  EXPORT(finishedOn);
  EXPORT(fault);
  EXPORT(overdue);
  EXPORT(newlySlow);
}

}  // namespace rankwise
