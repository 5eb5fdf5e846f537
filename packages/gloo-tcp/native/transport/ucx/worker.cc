#include "transport/ucx/worker.h"

#include <unistd.h>

#include <sstream>

#include "system/bytes.h"

namespace rankwise::ucx {

Worker::Worker() {
  with_library([this](const Library& library) {
    library_ = &library;
    try {
      open();
    } catch (...) {
      close();
      throw;
    }
  });
}

void Worker::open() {
  const Library& ucx = *library_;
  const ucp_params_t features{UCP_PARAM_FIELD_FEATURES, UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP};
  ucx.check(ucx.ucp_init_version(Library::kMajor, Library::kMinor, &features, nullptr, &context_),
            "it cannot start");
  if (devices().empty())
    throw std::runtime_error("it has no network device. Check UCX_TLS and UCX_NET_DEVICES");

  ucp_worker_params_t params{};
  params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_FLAGS;
  params.thread_mode = UCS_THREAD_MODE_SERIALIZED;
  params.flags = UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK;
  ucx.check(ucx.ucp_worker_create(context_, &params, &worker_), "it cannot open its devices");
  ucx.check(ucx.ucp_worker_get_efd(worker_, &event_fd_), "it cannot wait for events");

  ucp_address_t* address;
  size_t size;
  ucx.check(ucx.ucp_worker_get_address(worker_, &address, &size), "it has no address");
  append(address_, {reinterpret_cast<const std::byte*>(address), size});
  ucx.ucp_worker_release_address(worker_, address);
  // A limit on locked memory should show now, and not when a peer is first needed.
  retire(register_buffers());
}

void Worker::close() {
  // UCX warns of each message that was never received, which is normal after a failure or at exit.
  ErrorCapture warnings;
  for (Buffers& buffers : buffers_) release_requests(buffers, true);
  if (worker_) library_->ucp_worker_destroy(worker_);
  for (Buffers& buffers : buffers_) library_->ucp_mem_unmap(context_, buffers.registration);
  if (context_) library_->ucp_cleanup(context_);
  warnings.discard();
}

// UCP has no query for its devices. It prints a line for each, which ends in "transport/device".
std::string Worker::devices() const {
  char* text = nullptr;
  size_t size = 0;
  FILE* const stream = ::open_memstream(&text, &size);
  if (!stream) throw std::bad_alloc();
  library_->ucp_context_print_info(context_, stream);
  std::fclose(stream);
  std::istringstream lines(text);
  std::free(text);
  std::string devices;
  for (std::string line; std::getline(lines, line);) {
    const std::string device = line.substr(line.rfind(' ') + 1);
    const bool is_local = device.find("/memory") != std::string::npos ||
                          device.starts_with("cuda") || device.starts_with("rocm") ||
                          device.starts_with("gdr");
    if (line.find(" resource ") != std::string::npos && !is_local)
      devices += (devices.empty() ? "" : ",") + device;
  }
  return devices;
}

Buffers& Worker::register_buffers() {
  // Whole pages, because a forked child does not get those that are registered.
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const size_t size = (2 * tuning::kUcxSlots * tuning::kUcxSlotBytes + page - 1) / page * page;
  Buffers buffers;
  buffers.memory.reset(static_cast<std::byte*>(std::aligned_alloc(page, size)));
  if (!buffers.memory) throw std::bad_alloc();
  std::byte* next = buffers.memory.get();
  for (Buffers::Slots* slots : {&buffers.sends, &buffers.receives}) {
    for (Slot& slot : *slots)
      slot.room = {std::exchange(next, next + tuning::kUcxSlotBytes), tuning::kUcxSlotBytes};
  }
  const ucp_mem_map_params_t params{
      UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH, buffers.memory.get(), size};
  const ErrorCapture capture;
  library_->check(library_->ucp_mem_map(context_, &params, &buffers.registration),
                  "cannot register " + std::to_string(size) + " bytes (see ulimit -l)");
  return buffers_.emplace_back(std::move(buffers));
}

void Worker::retire(Buffers& retired) {
  retired.is_retired = true;
  for (const Slot& slot : retired.receives) {
    if (slot.request) library_->ucp_request_cancel(worker_, slot.request);
  }
  buffers_.remove_if([this](Buffers& buffers) {
    if (!buffers.is_retired || !release_requests(buffers, false)) return false;
    library_->ucp_mem_unmap(context_, buffers.registration);
    return true;
  });
}

/// Returns whether none is left.
bool Worker::release_requests(Buffers& buffers, bool even_if_pending) {
  bool is_idle = true;
  for (Buffers::Slots* slots : {&buffers.sends, &buffers.receives}) {
    for (Slot& slot : *slots) {
      if (!slot.request) continue;
      if (even_if_pending || library_->ucp_request_check_status(slot.request) != UCS_INPROGRESS) {
        library_->ucp_request_free(std::exchange(slot.request, nullptr));
      } else {
        is_idle = false;
      }
    }
  }
  return is_idle;
}

bool Worker::watch(Poller& poller) {
  poller.watch(event_fd_, false);
  const ucs_status_t status = library_->ucp_worker_arm(worker_);
  if (status == UCS_ERR_BUSY) return false;
  library_->check(status, "UCX cannot wait for events");
  return true;
}

}  // namespace rankwise::ucx
