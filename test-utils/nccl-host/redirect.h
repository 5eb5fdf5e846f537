// Rewrites functions in this process's private mapping of a library. It knows only x86-64.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

#include "driver.h"

#ifndef __x86_64__
#error "NCCL's host code can be redirected only on x86-64"
#endif

namespace host {

inline constexpr int kAllAccess = PROT_READ | PROT_WRITE | PROT_EXEC;

struct [[gnu::packed]] Jump {
  uint8_t movToRax[2] = {0x48, 0xb8};
  void* target;
  uint8_t jmpRax[2] = {0xff, 0xe0};
};

struct [[gnu::packed]] JumpWithArgument {
  uint8_t movToRdi[2] = {0x48, 0xbf};
  const char* argument;
  Jump jump;
};

// Calls of the function at `address` go to `target` from now on.
inline void redirect(uintptr_t address, void* target) {
  const uintptr_t page = address - address % getpagesize();
  if (mprotect(reinterpret_cast<void*>(page), address + sizeof(Jump) - page, kAllAccess)) {
    doubles::violation("the system does not let NCCL's code be rewritten");
  }
  const Jump jump{.target = target};
  std::memcpy(reinterpret_cast<void*>(address), &jump, sizeof jump);
}

// A new function that calls `function` with a copy of `text`.
inline void* bindText(int (*function)(const char*), const char* text) {
  constexpr size_t kCapacity = 4096;
  static auto* const code =
      static_cast<JumpWithArgument*>(mmap(nullptr, kCapacity * sizeof(JumpWithArgument), kAllAccess,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  static std::atomic<size_t> used;
  const size_t index = used++;
  if (index >= kCapacity) doubles::violation("too many functions were bound");
  code[index] = {.argument = strdup(text), .jump = {.target = reinterpret_cast<void*>(function)}};
  return &code[index];
}

}  // namespace host
