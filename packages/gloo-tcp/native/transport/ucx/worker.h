// One engine's UCX worker, and the registered memory that its transports use.
//
// Unlike a kernel's sockets, UCX moves nothing unless a thread calls `progress`.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <vector>

#include "engine/call.h"
#include "engine/tuning.h"
#include "system/poller.h"
#include "transport/ucx/library.h"

namespace rankwise::ucx {

/// Room for one message, with the request that is using it, if any.
struct Slot {
  Bytes room;
  void* request = nullptr;
};

/// One transport's slots, registered once. UCX may still write to them after the transport is gone.
struct Buffers {
  using Slots = std::array<Slot, tuning::kUcxSlots>;

  Slots sends, receives;
  ucp_mem_h registration = nullptr;
  std::unique_ptr<std::byte, decltype(&std::free)> memory{nullptr, std::free};
  bool is_retired = false;
};

class Worker {
 public:
  /// Throws why UCX cannot be used.
  Worker();
  Worker(const Worker&) = delete;
  ~Worker() { close(); }

  const Library& library() const { return *library_; }
  ucp_worker_h handle() const { return worker_; }
  /// What a peer needs to make an endpoint to this worker.
  ConstBytes address() const { return address_; }
  /// Those that lead to other hosts, such as "rc_verbs/mlx5_0:1", with commas between.
  std::string devices() const;

  Buffers& register_buffers();
  /// They are freed once no request uses them.
  void retire(Buffers& buffers);

  /// Returns whether anything may have moved.
  bool progress() {
    return std::exchange(is_read_, false) || library_->ucp_worker_progress(worker_);
  }
  /// Skips the next `progress`. What has arrived is read first, so that it cannot pile up in UCX.
  void note_read() { is_read_ = true; }
  /// Arranges for traffic to end the poller's sleep. False if there is some already.
  bool watch(Poller& poller);

 private:
  void open();
  void close();
  bool release_requests(Buffers& buffers, bool even_if_pending);

  const Library* library_ = nullptr;
  ucp_context_h context_ = nullptr;
  ucp_worker_h worker_ = nullptr;
  int event_fd_ = -1;
  std::vector<std::byte> address_;
  std::list<Buffers> buffers_;
  bool is_read_ = false;
};

}  // namespace rankwise::ucx
