// Loads UCX at run time, on terms that a host program such as Node can live with.
#pragma once

#include <functional>
#include <string>
#include <type_traits>

#include "transport/ucx/abi.h"

namespace rankwise::ucx {

struct Library {
  /// The oldest release that takes a buffer's registration with a send.
  static constexpr unsigned kMajor = 1, kMinor = 13;

#define X(name, ...) std::add_pointer_t<__VA_ARGS__> name;
  RANKWISE_UCX_FUNCTIONS(X)
#undef X
  std::string version;

  /// Throws unless `status` is a success, with what UCX has logged about it.
  void check(ucs_status_t status, const std::string& problem) const;
};

/// Loads the library if need be, or throws why not, and runs `open`. UCX reads its settings from
/// the environment, which holds ours only meanwhile, so contexts and workers must be made in here.
void with_library(const std::function<void(const Library&)>& open);

/// While one lives, UCX's errors on this thread are kept for `check` instead of being printed.
/// Those that are left are printed at its end.
class ErrorCapture {
 public:
  ErrorCapture();
  ErrorCapture(const ErrorCapture&) = delete;
  ~ErrorCapture();

  void discard() { errors_.clear(); }

 private:
  std::string errors_;
  std::string* const outer_;
};

}  // namespace rankwise::ucx
