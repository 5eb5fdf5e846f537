// Uses of NCCL that the doubles must answer as the real library does. The argument names one.
#include <chrono>
#include <future>
#include <map>
#include <string>
#include <vector>

#include "client.h"

using namespace client;
using namespace std::chrono_literals;

namespace {

constexpr ncclDataType_t kFloat32{7};
constexpr ncclRedOp_t kSum{0}, kAvg{4};
constexpr size_t kMibOfFloats = 1 << 18;

// How long something must wait to count as stuck. A slow machine can only make it look more so.
constexpr auto kPatience = 200ms;

void* upload(size_t count, float value) {
  const std::vector<float> values(count, value);
  void* memory = deviceMemory(count * sizeof(float));
  OK(cuMemcpyHtoDAsync_v2(CUdeviceptr(memory), values.data(), count * sizeof(float), nullptr));
  OK(cuStreamSynchronize(nullptr));
  return memory;
}

float download(void* memory, size_t index, CUstream stream) {
  float value;
  OK(cuMemcpyDtoHAsync_v2(&value, CUdeviceptr(memory) + index * sizeof value, sizeof value,
                          stream));
  OK(cuStreamSynchronize(stream));
  return value;
}

ncclResult_t startSum(ncclComm_t comm, void* memory, CUstream stream, size_t count = 1) {
  return ncclAllReduce(memory, memory, count, kFloat32, kSum, comm, stream);
}

float sum(ncclComm_t comm, float value) {
  void* memory = upload(1, value);
  OK(startSum(comm, memory, nullptr));
  return download(memory, 0, nullptr);
}

// Gives a thread that is stuck in `call`.
template <typename Call>
std::future<void> stuckIn(const Rank& self, Call call) {
  std::promise<void> started;
  auto thread = std::async(std::launch::async, [&, call] {
    selectDevice(self.rank);
    started.set_value();
    call();
  });
  started.get_future().wait();
  EXPECT(thread.wait_for(kPatience) == std::future_status::timeout);
  return thread;
}

void abortInTwoSteps(ncclComm_t comm, std::future<void> inside) {
  OK(ncclGroupStart());
  OK(ncclCommAbort(comm));
  inside.wait();
  OK(ncclGroupEnd());
}

void split(Rank& self) {
  const ncclComm_t parent = self.connect();
  ncclComm_t child;
  const int color = self.rank == 1 ? NCCL_SPLIT_NOCOLOR : 7;
  OK(ncclCommSplit(parent, color, -self.rank, &child, nullptr));
  EXPECT((child == nullptr) == (self.rank == 1));
  if (!child) return;
  int rank;
  OK(ncclCommUserRank(child, &rank));
  EXPECT(rank == (self.rank == 0));
  EXPECT(sum(child, self.rank + 1) == 4);
}

void abortInit(Rank& self) {
  const ncclUniqueId id = self.shareId();
  if (self.rank != 0) return;
  std::promise<ncclComm_t> made;
  auto inside = stuckIn(self, [&] {
    ncclComm_t comm;
    ncclConfig_t config;
    OK(ncclGroupStart());
    OK(ncclCommInitRankConfig(&comm, self.size, id, self.rank, &config));
    made.set_value(comm);
    ncclGroupEnd();
  });
  abortInTwoSteps(made.get_future().get(), std::move(inside));
}

void abortSplit(Rank& self) {
  const ncclComm_t parent = self.connect();
  if (self.rank != 0) return;
  ncclComm_t child;
  abortInTwoSteps(parent, stuckIn(self, [&] { ncclCommSplit(parent, 0, 0, &child, nullptr); }));
  OK(ncclCommAbort(child));
}

void abortFirstReceive(Rank& self) {
  const ncclComm_t comm = self.connect();
  if (self.rank != 0) return;
  abortInTwoSteps(comm,
                  stuckIn(self, [&] { ncclRecv(upload(1, 0), 1, kFloat32, 1, comm, nullptr); }));
}

void abortFirstCollective(Rank& self) {
  const ncclComm_t comm = self.connect();
  if (self.rank != 0) return;
  abortInTwoSteps(comm, stuckIn(self, [&] { startSum(comm, upload(1, 0), nullptr); }));
}

void abortFullStream(Rank& self) {
  const ncclComm_t comm = self.connect();
  EXPECT(sum(comm, 1) == self.size);
  if (self.rank != 0) return;
  void* memory = upload(1, 0);
  const CUstream stream = newStream();
  abortInTwoSteps(comm, stuckIn(self, [&] {
                    for (int call = 0; call < 1100; ++call) startSum(comm, memory, stream);
                  }));
}

void abortAtOnce(Rank& self) {
  const ncclComm_t comm = self.connect();
  if (self.rank != 0) return;
  std::promise<void> entered;
  const auto inside = stuckIn(self, [&] {
    OK(ncclGroupStart());
    OK(ncclRecv(upload(1, 0), 1, kFloat32, 1, comm, nullptr));
    entered.set_value();
    ncclGroupEnd();
  });
  entered.get_future().wait();
  ncclCommAbort(comm);
}

void shrink(Rank& self) {
  const ncclComm_t parent = self.connect();
  EXPECT(sum(parent, 1) == self.size);
  self.barrier();
  int lost = 1;
  if (self.rank == lost) return;
  ncclComm_t child;
  ncclConfig_t config;
  OK(ncclCommRevoke(parent, NCCL_REVOKE_DEFAULT));
  OK(ncclCommShrink(parent, &lost, 1, &child, &config, NCCL_SHRINK_DEFAULT));
  EXPECT(sum(child, self.rank + 1) == 4);
}

void optionalFunctions(Rank&) { std::printf("%d", !!ncclCommRevoke + !!ncclCommShrink); }

// Rank 0's send has a stream of its own, and still waits for its receive.
void oneKernelAtATime(Rank& self) {
  const ncclComm_t comm = self.connect();
  void* memory = upload(1, 0);
  const auto pass = [&](int from, CUstream stream) {
    OK(self.rank == from ? ncclSend(memory, 1, kFloat32, 1 - from, comm, stream)
                         : ncclRecv(memory, 1, kFloat32, from, comm, stream));
  };
  for (const int from : {0, 1}) pass(from, nullptr);
  OK(cuStreamSynchronize(nullptr));
  const CUstream second = newStream();
  if (self.rank == 0) pass(1, newStream());
  pass(0, second);
  std::this_thread::sleep_for(kPatience);
  EXPECT(cuStreamQuery(second) == CUDA_ERROR_NOT_READY);
}

// Starts a collective on the legacy stream, while nine receives of 1 MiB wait on rank 0.
void besideReceives(Rank& self, ncclConfig_t config) {
  void* memory = upload(kMibOfFloats, 0);
  std::vector<ncclComm_t> comms;
  while (comms.size() < 9) {
    const ncclComm_t comm = comms.emplace_back(self.connect(config));
    OK(self.rank == 0 ? ncclRecv(memory, 1, kFloat32, 1, comm, nullptr)
                      : ncclSend(memory, 1, kFloat32, 0, comm, nullptr));
  }
  const ncclComm_t other = self.connect();
  EXPECT(sum(other, 1) == self.size);
  for (const ncclComm_t comm : comms) {
    if (self.rank == 0) OK(ncclRecv(memory, kMibOfFloats, kFloat32, 1, comm, newStream()));
  }
  std::this_thread::sleep_for(kPatience);
  OK(startSum(other, memory, nullptr));
}

void receivesFillTheGpu(Rank& self) {
  besideReceives(self, {});
  std::this_thread::sleep_for(kPatience);
  EXPECT(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY);
}

void cappedReceivesLeaveRoom(Rank& self) {
  besideReceives(self, {.maxCTAs = 4});
  OK(cuStreamSynchronize(nullptr));
}

void lastOfAnAverage(Rank& self) {
  constexpr size_t kCount = 4097;
  void* target = upload(kCount, 0);
  OK(ncclAllReduce(upload(kCount, 1), target, kCount, kFloat32, kAvg, self.connect(), nullptr));
  std::printf("%g", download(target, kCount - 1, nullptr));
}

void streamsAndMemory(Rank&) {
  CUcontext context;
  const CUstream stream = newStream();
  OK(cuStreamGetCtx(stream, &context));
  OK(cuStreamDestroy_v2(stream));
  EXPECT(cuStreamGetCtx(stream, &context) != CUDA_SUCCESS);
  for (const uintptr_t handle : {0, 1, 2}) EXPECT(download(upload(1, 5), 0, CUstream(handle)) == 5);

  // The test gives the device 3 MiB.
  CUdeviceptr second;
  void* first = deviceMemory(2 << 20);
  EXPECT(cuMemAlloc_v2(&second, 2 << 20) == CUDA_ERROR_OUT_OF_MEMORY);
  OK(cuMemFree_v2(CUdeviceptr(first)));
  OK(cuMemAlloc_v2(&second, 2 << 20));
}

struct Scenario {
  int ranks;
  void (*main)(Rank&);
};

#define ON(ranks, name)    \
  {                        \
    #name, { ranks, name } \
  }
const std::map<std::string, Scenario> kScenarios{
    ON(3, split),
    ON(2, abortInit),
    ON(2, abortSplit),
    ON(2, abortFirstReceive),
    ON(2, abortFirstCollective),
    ON(2, abortFullStream),
    ON(2, abortAtOnce),
    ON(3, shrink),
    ON(1, optionalFunctions),
    ON(2, oneKernelAtATime),
    ON(2, receivesFillTheGpu),
    ON(2, cappedReceivesLeaveRoom),
    ON(1, lastOfAnAverage),
    ON(1, streamsAndMemory),
};

}  // namespace

int main(int, char** arguments) {
  const Scenario& scenario = kScenarios.at(arguments[1]);
  return Rank::forkAll(scenario.ranks, scenario.main) ? 0 : 1;
}
