// NVRTC for JavaScript: loaded at run time, it compiles CUDA C to PTX, and needs no driver.
#include <dlfcn.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "bindings.h"
#include "dynamic_library.h"
#include "nvrtc_abi.h"

namespace rankwise {
namespace {

struct NvrtcApi {
#define X(name, ...) std::add_pointer_t<__VA_ARGS__> name;
  RANKWISE_NVRTC_FUNCTIONS(X)
#undef X
} nvrtc;

void checkNvrtc(nvrtcResult result, const char* function, const std::string& log = "") {
  if (result == NVRTC_SUCCESS) return;
  throw std::runtime_error(std::string(function) + " failed with " +
                           nvrtc.nvrtcGetErrorString(result) + (log.empty() ? "" : ": " + log));
}

#define CHECKED_NVRTC(function, ...) checkNvrtc(nvrtc.function(__VA_ARGS__), #function)

// NVRTC opens its builtins by their bare name, and some wheels' NVRTC doesn't look in its own
// folder. The loader does find a library that is already open. If this fails, NVRTC says so later.
void preloadBuiltins(const std::string& nvrtcPath) {
  int major, minor;
  CHECKED_NVRTC(nvrtcVersion, &major, &minor);
  const std::string folder = nvrtcPath.substr(0, nvrtcPath.rfind('/') + 1);
  const std::string version = std::to_string(major) + "." + std::to_string(minor);
  dlopen((folder + "libnvrtc-builtins.so." + version).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void loadNvrtc(const std::string& path) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (nvrtc.nvrtcVersion) return;
  void* library = openLibrary(path.c_str());
  NvrtcApi api;
#define X(name, ...) resolve(library, #name, api.name);
  RANKWISE_NVRTC_FUNCTIONS(X)
#undef X
  nvrtc = api;
  preloadBuiltins(path);
}

class NvrtcProgram {
 public:
  explicit NvrtcProgram(const std::string& source) {
    CHECKED_NVRTC(nvrtcCreateProgram, &program_, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  }
  NvrtcProgram(const NvrtcProgram&) = delete;
  ~NvrtcProgram() { nvrtc.nvrtcDestroyProgram(&program_); }

  operator nvrtcProgram() const { return program_; }

  std::string log() const { return text(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog); }
  std::string ptx() const { return text(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX); }

 private:
  std::string text(decltype(nvrtc.nvrtcGetPTXSize) getSize, decltype(nvrtc.nvrtcGetPTX) get) const {
    size_t size;
    checkNvrtc(getSize(program_, &size), "Measuring NVRTC's output");
    std::vector<char> characters(size + 1);
    checkNvrtc(get(program_, characters.data()), "Reading NVRTC's output");
    return characters.data();
  }

  nvrtcProgram program_;
};

Napi::Value openNvrtc(Arguments in) {
  loadNvrtc(in[0].As<Napi::String>());
  int count;
  CHECKED_NVRTC(nvrtcGetNumSupportedArchs, &count);
  auto architectures = Napi::Int32Array::New(in.Env(), count);
  CHECKED_NVRTC(nvrtcGetSupportedArchs, architectures.Data());
  return architectures;
}

Napi::Value compileCuda(Arguments in) {
  const NvrtcProgram program(in[0].As<Napi::String>());
  const std::string name = in[1].As<Napi::String>();
  CHECKED_NVRTC(nvrtcAddNameExpression, program, name.c_str());

  const bool hasArchitecture = !in[2].IsUndefined();
  const std::string option =
      hasArchitecture ? "--gpu-architecture=compute_" + std::to_string(integer(in[2])) : "";
  const char* options[] = {option.c_str()};
  const nvrtcResult result = nvrtc.nvrtcCompileProgram(program, hasArchitecture ? 1 : 0, options);
  if (result == NVRTC_ERROR_COMPILATION) throw Napi::RangeError::New(in.Env(), program.log());
  checkNvrtc(result, "nvrtcCompileProgram", program.log());

  const char* entry;
  CHECKED_NVRTC(nvrtcGetLoweredName, program, name.c_str(), &entry);
  auto compiled = Napi::Object::New(in.Env());
  compiled["ptx"] = program.ptx();
  compiled["entry"] = entry;
  return compiled;
}

#undef CHECKED_NVRTC

}  // namespace

void exportNvrtc(Napi::Object exports) {
  EXPORT(openNvrtc);
  EXPORT(compileCuda);
}

}  // namespace rankwise
