// Opens the two libraries and words their errors.
#include "api.h"

#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "dynamic_library.h"

namespace rankwise {
namespace {

// Before 2.19, a non-blocking call could be finished or aborted only by the thread that made it.
constexpr int kOldestNccl = 21900;

std::mutex loading;

std::string versionText(int code) {
  const int scale = code < 10000 ? 1000 : 10000;
  return std::to_string(code / scale) + "." + std::to_string(code % scale / 100);
}

}  // namespace

#define REQUIRED(name, ...) resolve(library, #name, api.name);
#define OPTIONAL(name, ...) lookUp(library, #name, api.name);

int loadDriver() {
  const std::lock_guard lock(loading);
  if (!cuda.cuInit) {
    void* library = openLibrary("libcuda.so.1");
    CudaApi api;
    RANKWISE_CUDA_FUNCTIONS(REQUIRED)
    cuda = api;
  }
  const CUresult result = cuda.cuInit(0);
  if (result == CUDA_ERROR_NO_DEVICE) return 0;
  check(result, "cuInit");
  int count;
  CHECKED(cuda, cuDeviceGetCount, &count);
  return count;
}

int loadNccl(const std::string& path) {
  const std::lock_guard lock(loading);
  if (nccl.version) return nccl.version;
  void* library = openLibrary(path.c_str());
  NcclApi api;
  int& version = api.version;
  resolve(library, "ncclGetVersion", api.ncclGetVersion);
  api.ncclGetVersion(&version);
  if (version < kOldestNccl) {
    throw std::runtime_error("it is version " + versionText(version) + ", and " +
                             versionText(kOldestNccl) + " or later is needed");
  }
  RANKWISE_NCCL_FUNCTIONS(REQUIRED)
  RANKWISE_OPTIONAL_NCCL_FUNCTIONS(OPTIONAL)
  // NCCL 2.22 crashes if a collective's connecting fails or is aborted, unless that is part of
  // init.
  if (version / 100 == 222) setenv("NCCL_RUNTIME_CONNECT", "0", true);
  nccl = api;
  return version;
}

#undef REQUIRED
#undef OPTIONAL

void check(CUresult result, const char* function) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuda.cuGetErrorString(result, &text);
  throw std::runtime_error(std::string(function) + " failed with CUDA error " +
                           std::to_string(result) + (text ? std::string(": ") + text : ""));
}

void check(ncclResult_t result, const char* function) {
  if (result == ncclSuccess || result == ncclInProgress) return;
  const std::string detail = nccl.ncclGetLastError(nullptr);
  throw std::runtime_error(std::string(function) + " failed with NCCL error " +
                           std::to_string(result) + ": " + nccl.ncclGetErrorString(result) +
                           (detail.empty() ? "" : ". NCCL's last warning: " + detail));
}

void checkOnComm(ncclResult_t result, const char* function) {
  check(result, function && result == ncclInvalidArgument ? function : "An NCCL communicator");
}

}  // namespace rankwise
