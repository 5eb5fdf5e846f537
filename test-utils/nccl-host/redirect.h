// Rewrites functions in this process's private mapping of a library. It knows only x86-64.
#pragma once

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <string_view>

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

template <typename T>
void overwrite(uintptr_t address, const T& value) {
  const uintptr_t page = address - address % getpagesize();
  if (mprotect(reinterpret_cast<void*>(page), address + sizeof value - page, kAllAccess)) {
    doubles::violation("the system does not let NCCL's code be rewritten");
  }
  std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
}

// Calls of the function at `address` go to `target` from now on.
inline void redirect(uintptr_t address, void* target) {
  overwrite(address, Jump{.target = target});
}

// Likewise the library's calls of a function that it imports, through its global offset table.
inline void rebind(const link_map& library, std::string_view name, void* target) {
  std::map<long, uintptr_t> dynamic;
  for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    dynamic[entry->d_tag] = entry->d_un.d_val;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(dynamic[DT_STRTAB]);
  for (const auto& [table, bytes] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    const auto* first = reinterpret_cast<const Elf64_Rela*>(dynamic[table]);
    for (const Elf64_Rela& relocation : std::span(first, dynamic[bytes] / sizeof *first)) {
      if (names + symbols[ELF64_R_SYM(relocation.r_info)].st_name != name) continue;
      overwrite(library.l_addr + relocation.r_offset, target);
    }
  }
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
