#include "system/descriptors.h"

#include <pthread.h>

#include <mutex>
#include <vector>

namespace rankwise {
namespace {

struct UnsharedDescriptors {
  /// Never destroyed, since engines may still run while the process ends.
  static UnsharedDescriptors& instance() {
    static UnsharedDescriptors* const all = new UnsharedDescriptors;
    return *all;
  }

  UnsharedDescriptors() {
    ::pthread_atfork([] { instance().mutex.lock(); }, [] { instance().mutex.unlock(); },
                     [] { instance().close_in_child(); });
  }

  void close_in_child() {
    for (const int fd : open) ::close(fd);
    open.clear();
    mutex.unlock();
  }

  std::mutex mutex;  ///< Held across a fork, so that `open` is exactly what the child inherits.
  std::vector<int> open;
};

}  // namespace

Fd open_unshared(const std::function<int()>& open) {
  UnsharedDescriptors& all = UnsharedDescriptors::instance();
  const std::lock_guard lock(all.mutex);
  all.open.reserve(all.open.size() + 1);
  const int fd = open();
  if (fd >= 0) all.open.push_back(fd);
  return Fd(fd);
}

void close_descriptor(int fd) {
  UnsharedDescriptors& all = UnsharedDescriptors::instance();
  const std::lock_guard lock(all.mutex);
  std::erase(all.open, fd);
  ::close(fd);
}

}  // namespace rankwise
