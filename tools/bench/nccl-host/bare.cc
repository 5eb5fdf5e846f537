// The least that a small call can cost: a blocking ncclAllReduce of 4 bytes on two ranks, and a
// wait. Each rank prints its time per call as a line of JSON.
//
//   bare synchronize|stream|event CALLS CORE_OF_RANK_0 CORE_OF_RANK_1
#include <sched.h>
#include <time.h>

#include <string_view>

#include "client.h"

using namespace client;

namespace {

constexpr ncclDataType_t kFloat32{7};
constexpr ncclRedOp_t kSum{0};

std::string_view waitBy;
int calls;
char** cores;

double micros(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// The polls yield, since the pretend GPU is a thread that may need this core.
void await(CUstream stream, CUevent event) {
  if (waitBy == "synchronize") {
    OK(cuStreamSynchronize(stream));
  } else if (waitBy == "stream") {
    while (cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) sched_yield();
  } else {
    OK(cuEventRecord(event, stream));
    while (cuEventQuery(event) == CUDA_ERROR_NOT_READY) sched_yield();
  }
}

void timeCalls(Rank& self) {
  cpu_set_t core{};
  CPU_SET(std::atoi(cores[self.rank]), &core);
  OK(sched_setaffinity(0, sizeof core, &core));
  const ncclComm_t comm = self.connect();
  const CUstream stream = newStream();
  void* value = deviceMemory(sizeof(float));
  OK(cuMemsetD8Async(CUdeviceptr(value), 0, sizeof(float), stream));
  CUevent event;
  OK(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  const auto run = [&] {
    for (int call = 0; call < calls; ++call) {
      OK(ncclAllReduce(value, value, 1, kFloat32, kSum, comm, stream));
      await(stream, event);
    }
  };
  run();
  self.barrier();
  const double cpu = micros(CLOCK_PROCESS_CPUTIME_ID), wall = micros(CLOCK_MONOTONIC);
  run();
  std::printf("{\"cpu\": %f, \"wall\": %f}\n", (micros(CLOCK_PROCESS_CPUTIME_ID) - cpu) / calls,
              (micros(CLOCK_MONOTONIC) - wall) / calls);
}

}  // namespace

int main(int, char** arguments) {
  waitBy = arguments[1];
  calls = std::atoi(arguments[2]);
  cores = arguments + 3;
  return Rank::forkAll(2, timeCalls) ? 0 : 1;
}
