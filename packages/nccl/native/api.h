// The CUDA driver and NCCL, loaded at run time, and their results turned into exceptions.
#pragma once

#include <string>
#include <type_traits>

#include "abi.h"

namespace rankwise {

#define X(name, ...) std::add_pointer_t<__VA_ARGS__> name;
struct CudaApi {
  RANKWISE_CUDA_FUNCTIONS(X)
};
struct NcclApi {
  RANKWISE_NCCL_FUNCTIONS(X)
  RANKWISE_OPTIONAL_NCCL_FUNCTIONS(X)
  int version = 0;
};
#undef X

inline CudaApi cuda;
inline NcclApi nccl;

// Fills `cuda`, and gives the number of devices.
int loadDriver();
// Fills `nccl` from the first library that is good enough, and gives that one's version code.
int loadNccl(const std::string& path);

void check(CUresult result, const char* function);
// `ncclInProgress` passes.
void check(ncclResult_t result, const char* function);
// For a call on a communicator. Whichever comes next returns the communicator's asynchronous error,
// so `function` is blamed for nothing but a bad argument.
void checkOnComm(ncclResult_t result, const char* function = nullptr);

#define CHECKED(api, function, ...) ::rankwise::check(api.function(__VA_ARGS__), #function)
#define CHECKED_ON_COMM(function, ...) \
  ::rankwise::checkOnComm(nccl.function(__VA_ARGS__), #function)

}  // namespace rankwise
