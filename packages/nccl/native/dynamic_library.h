// Opens NVIDIA's libraries at run time, and finds their functions.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace rankwise {

// Never closed: these libraries cannot be unloaded safely.
inline void* openLibrary(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) throw std::runtime_error(dlerror());
  return library;
}

template <typename Function>
void lookUp(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

template <typename Function>
void resolve(void* library, const char* name, Function*& function) {
  lookUp(library, name, function);
  if (!function) throw std::runtime_error(std::string("it has no function ") + name);
}

}  // namespace rankwise
