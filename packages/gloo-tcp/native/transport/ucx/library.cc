#include "transport/ucx/library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "system/warnings.h"

namespace rankwise::ucx {
namespace {

struct Setting {
  const char *name, *value;
  bool overrides_user;
};

constexpr Setting kSettings[] = {
    // UCX would take SIGSEGV, by which WebAssembly traps, and SIGHUP.
    {"UCX_ERROR_SIGNALS", "", true},
    {"UCX_DEBUG_SIGNO", "0", true},
    // It would patch mmap under running threads, for a cache of registrations that we do not need.
    {"UCX_MEM_EVENTS", "no", true},
    {"UCX_RCACHE_ENABLE", "n", true},
    // A blocking connect would hold the engine's lock, and so stop its heartbeats.
    {"UCX_TCP_CONN_NB", "y", true},
    // Which of these settings UCX reads depends on its release and its transports.
    {"UCX_WARN_UNUSED_ENV_VARS", "n", false},
};

class ScopedSettings {
 public:
  ScopedSettings() {
    for (const auto& [name, value, overrides_user] : kSettings) {
      const char* const before = std::getenv(name);
      saved_.emplace_back(name, before ? std::optional<std::string>(before) : std::nullopt);
      ::setenv(name, value, overrides_user);
    }
  }
  ScopedSettings(const ScopedSettings&) = delete;
  ~ScopedSettings() {
    for (const auto& [name, value] : saved_)
      value ? ::setenv(name, value->c_str(), true) : ::unsetenv(name);
  }

 private:
  std::vector<std::pair<const char*, std::optional<std::string>>> saved_;
};

thread_local std::string* captured_errors = nullptr;

// UCX would write to stdout, and could block there with the engine locked.
ucs_log_func_rc_t on_log(const char*, unsigned, const char*, ucs_log_level_t level, const void*,
                         const char* format, va_list arguments) {
  if (level != UCS_LOG_LEVEL_ERROR && level != UCS_LOG_LEVEL_WARN) return UCS_LOG_FUNC_RC_CONTINUE;
  char text[1024];
  std::vsnprintf(text, sizeof text, format, arguments);
  if (captured_errors) {
    captured_errors->append(captured_errors->empty() ? "" : "; ").append(text);
  } else {
    print_warning(std::string("UCX: ") + text);
  }
  return UCS_LOG_FUNC_RC_STOP;
}

// Never closed, since UCX keeps a thread of its own.
Library load() {
  const char* const chosen = std::getenv("RANKWISE_UCX_LIBRARY");
  const std::string path = chosen && *chosen ? chosen : "libucp.so.0";
  void* const handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    throw std::runtime_error(std::string(::dlerror()) +
                             ". Install UCX, or set RANKWISE_UCX_LIBRARY to its libucp.so.0");
  }
  const std::string needed = "UCX " + std::to_string(Library::kMajor) + "." +
                             std::to_string(Library::kMinor) + " or later";
  Library library{};
#define X(name, ...)                                                               \
  library.name = reinterpret_cast<decltype(library.name)>(::dlsym(handle, #name)); \
  if (!library.name) throw std::runtime_error(path + " is not " + needed + ": it has no " #name);
  RANKWISE_UCX_FUNCTIONS(X)
#undef X
  unsigned major, minor, release;
  library.ucp_get_version(&major, &minor, &release);
  library.version =
      std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(release);
  if (std::pair(major, minor) < std::pair(Library::kMajor, Library::kMinor))
    throw std::runtime_error(path + " is UCX " + library.version + ", and not " + needed);
  library.ucs_log_push_handler(on_log);
  return library;
}

}  // namespace

void Library::check(ucs_status_t status, const std::string& problem) const {
  if (status == UCS_OK) return;
  const std::string logged = captured_errors ? std::exchange(*captured_errors, {}) : "";
  throw std::runtime_error(problem + ": " + (logged.empty() ? ucs_status_string(status) : logged));
}

void with_library(const std::function<void(const Library&)>& open) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const ScopedSettings settings;
  const ErrorCapture capture;
  // Never destroyed, since engines may still run while the process ends.
  static const Library* const library = new Library(load());
  open(*library);
}

ErrorCapture::ErrorCapture() : outer_(std::exchange(captured_errors, &errors_)) {}

ErrorCapture::~ErrorCapture() {
  captured_errors = outer_;
  if (!errors_.empty()) print_warning("UCX: " + errors_);
}

}  // namespace rankwise::ucx
