// Preloaded, to count every thread that the process starts, whether NCCL's, the addon's or Node's.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>

extern "C" {

// libnccl.cc points it at the counter that tests read.
std::atomic<std::atomic<long>*> rankwiseThreadCount;

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) noexcept {
  static const auto next = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, __func__));
  if (std::atomic<long>* count = rankwiseThreadCount) ++*count;
  return next(thread, attributes, start, argument);
}

}  // extern "C"
