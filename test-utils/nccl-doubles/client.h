// For a native program that calls the driver and NCCL as the addon does, through dlopen, on ranks
// that it forks. Build it with `buildProgram`.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <type_traits>

#include "../../packages/nccl/native/abi.h"

#define EXPECT(...) \
  if (!(__VA_ARGS__)) client::fail(#__VA_ARGS__, __LINE__)
#define OK(...) EXPECT((__VA_ARGS__) == 0)

namespace client {

using namespace rankwise;

[[noreturn]] inline void fail(const char* what, int line) {
  std::fprintf(stderr, "line %d: %s\n", line, what);
  std::_Exit(1);
}

#define X(name, ...) inline std::add_pointer_t<__VA_ARGS__> name;
RANKWISE_CUDA_FUNCTIONS(X)
RANKWISE_NCCL_FUNCTIONS(X)
RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
#undef X

inline void loadLibraries() {
  const auto open = [](const char* path) {
    // Lazily, since the double of the driver also names functions that only Node has.
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) fail(dlerror(), __LINE__);
    return library;
  };
#define X(name, ...) name = reinterpret_cast<decltype(name)>(dlsym(library, #name));
  void* library = open("libcuda.so.1");
  RANKWISE_CUDA_FUNCTIONS(X)
  library = open(std::getenv("RANKWISE_NCCL_LIBRARY"));
  RANKWISE_NCCL_FUNCTIONS(X)
  RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
#undef X
}

inline void selectDevice(int device) {
  CUcontext context;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, device));
  OK(cuCtxPushCurrent_v2(context));
}

inline CUstream newStream() {
  CUstream stream;
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  return stream;
}

inline void* deviceMemory(size_t bytes) {
  CUdeviceptr address;
  OK(cuMemAlloc_v2(&address, bytes));
  return reinterpret_cast<void*>(address);
}

// One rank of a job, with the GPU of its own number.
class Rank {
 public:
  const int rank, size;

  // Runs `main` in `size` processes, and gives whether all succeeded. They end with this one.
  static bool forkAll(int size, void (*main)(Rank&)) {
    void* memory =
        mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Shared& shared = *new (memory) Shared;
    for (int rank = 0; rank < size; ++rank) {
      if (fork() != 0) continue;
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      loadLibraries();
      selectDevice(rank);
      Rank self(rank, size, shared);
      main(self);
      self.barrier();
      std::fflush(stdout);
      std::_Exit(0);
    }
    for (int status; wait(&status) > 0;) {
      if (WIFSIGNALED(status)) psignal(WTERMSIG(status), "a rank ended");
      if (status != 0) return false;
    }
    return true;
  }

  void barrier() {
    ++shared_.arrivals;
    for (arrivals_ += size; shared_.arrivals < arrivals_;) usleep(200);
  }

  // All ranks call it.
  ncclUniqueId shareId() {
    if (rank == 0) OK(ncclGetUniqueId(&shared_.id));
    barrier();
    const ncclUniqueId id = shared_.id;
    barrier();
    return id;
  }

  // A blocking communicator of all ranks.
  ncclComm_t connect(ncclConfig_t config = {}) {
    ncclComm_t comm;
    OK(ncclCommInitRankConfig(&comm, size, shareId(), rank, &config));
    return comm;
  }

 private:
  struct Shared {
    std::atomic<int> arrivals;
    ncclUniqueId id;
  };

  Rank(int rank, int size, Shared& shared) : rank(rank), size(size), shared_(shared) {}

  Shared& shared_;
  int arrivals_ = 0;
};

}  // namespace client
