// rankwise.h: each function checks its arguments, calls the engine, and turns exceptions to a
// status.
#include <netdb.h>

#include <set>

#include "engine/engine.h"
#include "engine/validate.h"
#include "kernels/kernels.h"
#include "system/limits.h"
#include "transport/shm_transport.h"

struct rankwise_engine {
  rankwise::Listener listener;
  std::optional<rankwise::Engine> engine{};
};

namespace rankwise {
namespace {

thread_local char last_error[512];

rankwise_status guarded(auto step) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(step())>) {
      step();
      return RANKWISE_OK;
    } else {
      return step();
    }
  } catch (const std::exception& error) {
    std::snprintf(last_error, sizeof last_error, "%s", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) ? RANKWISE_INVALID_ARGUMENT
                                                              : RANKWISE_SYSTEM_ERROR;
  }
}

template <class Struct>
Struct& sized(Struct* pointer) {
  require(pointer && pointer->size == sizeof *pointer,
          "a struct must be given, with the size that it has in this engine's rankwise.h");
  return *pointer;
}

Engine& started(rankwise_engine* engine) {
  require(engine && engine->engine, "the engine is not running");
  return *engine->engine;
}

std::vector<int> ranks_from(const int32_t* ranks, uint32_t count, int world_size) {
  require(ranks || count == 0, "the ranks must be given");
  for (const int rank : std::span(ranks, count))
    require(rank >= 0 && rank < world_size, "a rank must be one of the world's");
  return {ranks, ranks + count};
}

bool is_numeric(const char* address) {
  addrinfo hints{}, *found = nullptr;
  hints.ai_flags = AI_NUMERICHOST;
  if (!address || ::getaddrinfo(address, nullptr, &hints, &found) != 0) return false;
  ::freeaddrinfo(found);
  return true;
}

Config config_from(const rankwise_config& given) {
  require(given.rank >= 0 && given.rank < given.world_size && given.peers,
          "the rank must be below world_size, and each rank must have a peer");
  require(given.heartbeat_timeout_ms >= 1, "heartbeat_timeout_ms must be at least 1");
  require(given.shared_memory_folder, "shared_memory_folder must be given");
  Config config{.rank = given.rank,
                .shared_memory_folder = given.shared_memory_folder,
                .cores_on_host = given.cores_on_host,
                .heartbeat_timeout = from_milliseconds(given.heartbeat_timeout_ms),
                .ucx = given.ucx != 0};
  if (given.max_object_bytes > 0) config.max_object_bytes = given.max_object_bytes;
  std::memcpy(config.key.data(), given.key, sizeof given.key);
  for (const rankwise_peer& peer : std::span(given.peers, given.world_size)) {
    require(is_numeric(peer.address) && peer.location,
            "each peer must have a numeric address and a location");
    config.members.push_back(
        {{peer.address, peer.port}, peer.host, peer.shared_memory != 0, peer.location});
  }
  config.is_throttled = cpu_quota() < config.ranks_on_host();
  return config;
}

std::string allowed_core_mask() {
  const std::vector<int> cores = platform::allowed_cores();
  std::vector<int> digits(cores.empty() ? 1 : std::ranges::max(cores) / 4 + 1);
  for (const int core : cores) digits[core / 4] |= 1 << core % 4;
  std::string mask;
  for (const int digit : digits) mask.insert(mask.begin(), "0123456789abcdef"[digit]);
  return mask;
}

std::string shared_memory_error(const char* folder) try {
  const size_t ring_bytes = tuning::ring_bytes(2);
  const platform::SharedFile file(folder, ShmTransport::segment_bytes(ring_bytes));
  ShmTransport::attach(file.name(), ring_bytes);
  return {};
} catch (const std::exception& error) {
  return error.what();
}

/// Whether the system call exists, and is allowed between siblings. Each pair of ranks still tries
/// for itself.
bool has_single_copy() {
  const int original = 1;
  int copy = 0;
  const platform::RemoteRead read{reinterpret_cast<uint64_t>(&original), writable_bytes_of(copy)};
  return platform::read_process(::getpid(), read, read) && copy == original &&
         yama_allows_single_copy();
}

}  // namespace
}  // namespace rankwise

using namespace rankwise;

const char* rankwise_last_error(void) { return last_error; }

rankwise_status rankwise_describe_host(const char* folder, rankwise_host* host) {
  return guarded([&] {
    thread_local std::string kernels, cores, error;
    kernels.clear();
    for (const std::string& name : supported_kernels())
      kernels += (kernels.empty() ? "" : ",") + name;
    cores = allowed_core_mask();
    error = folder ? shared_memory_error(folder) : "no folder was given";
    sized(host) = {sizeof *host,
                   kWireVersion,
                   kernel_name(),
                   kernels.c_str(),
                   cores.c_str(),
                   error.empty() ? nullptr : error.c_str(),
                   folder && has_single_copy(),
                   cpu_quota()};
  });
}

rankwise_status rankwise_describe_ucx(rankwise_ucx* description) {
  return guarded([&] {
    sized(description);
    thread_local std::string devices;
    const ucx::Worker worker;
    devices = worker.devices();
    *description = {sizeof *description, worker.library().version.c_str(), devices.c_str()};
  });
}

rankwise_status rankwise_listen(const char* address, rankwise_engine** engine, uint16_t* port) {
  return guarded([&] {
    require(address && engine && port, "the address, engine and port must be given");
    *engine = new rankwise_engine{Listener(address)};
    *port = (*engine)->listener.port();
  });
}

rankwise_status rankwise_start(rankwise_engine* engine, const rankwise_config* given) {
  return guarded([&] {
    require(engine && engine->listener.fd() >= 0, "the engine must be listening, and not started");
    Config config = config_from(sized(given));
    engine->engine.emplace(std::move(config), std::move(engine->listener), [given = *given] {
      if (given.notify) given.notify(given.context);
    });
  });
}

void rankwise_destroy(rankwise_engine* engine) { delete engine; }

rankwise_status rankwise_announce_exit(rankwise_engine* engine) {
  return guarded([&] { started(engine).announce_exit(); });
}

rankwise_status rankwise_open(rankwise_engine* engine, uint64_t group, const int32_t* members,
                              uint32_t count) {
  return guarded([&] {
    const Config& config = started(engine).config();
    std::vector<int> ranks = ranks_from(members, count, config.size());
    const std::set<int> distinct(ranks.begin(), ranks.end());
    require(distinct.size() == count && distinct.contains(config.rank),
            "the members must include this rank, and none twice");
    started(engine).open_group(group, std::move(ranks));
  });
}

rankwise_status rankwise_fail(rankwise_engine* engine, uint64_t group,
                              const rankwise_failure* failure) {
  return guarded([&] {
    require(is_in(kFailureCodes, sized(failure).code) && failure->message,
            "a failure must have a code of ops.def, and a message");
    const int world_size = started(engine).config().size();
    started(engine).fail(group, {static_cast<FailureCode>(failure->code),
                                 ranks_from(failure->ranks, failure->rank_count, world_size),
                                 failure->message, failure->id});
  });
}

rankwise_status rankwise_send_recovery(rankwise_engine* engine, uint64_t group, int32_t rank,
                                       const void* bytes, size_t count) {
  return guarded([&] {
    require((bytes || count == 0) && count < size_t{1} << 30, "give bytes, and under 1 GiB");
    const auto* const text = static_cast<const char*>(bytes);
    started(engine).send_recovery(group, rank, {text, text + count});
  });
}

rankwise_status rankwise_get_statistics(rankwise_engine* engine, uint64_t group,
                                        rankwise_statistics* statistics) {
  return guarded([&] { sized(statistics) = started(engine).statistics(group); });
}

rankwise_status rankwise_set_label(rankwise_engine* engine, uint16_t number, const char* text,
                                   size_t length) {
  return guarded([&] {
    require(number > 0 && text, "a label must have a number above 0, and a text");
    started(engine).set_label(number, {text, std::min(length, kMaxLabelBytes)});
  });
}

rankwise_status rankwise_submit(rankwise_engine* engine, const rankwise_call* call,
                                rankwise_request** request) {
  return guarded([&] {
    require(request, "there must be a place for the request");
    require(sized(call).record_size >= sizeof *call + uint64_t{call->view_count} * sizeof(View),
            "record_size must cover the call and its views");
    return started(engine).submit(*call, *request);
  });
}

rankwise_status rankwise_wait(rankwise_engine* engine, rankwise_request* request) {
  return guarded([&] {
    return started(engine).wait(static_cast<Operation&>(sized(request))) ? RANKWISE_ENDED
                                                                         : RANKWISE_PENDING;
  });
}

rankwise_status rankwise_cancel(rankwise_engine* engine, rankwise_request* request) {
  return guarded([&] { started(engine).cancel(static_cast<Operation&>(sized(request))); });
}

rankwise_status rankwise_release(rankwise_engine* engine, rankwise_request* request) {
  return guarded([&] {
    auto& operation = static_cast<Operation&>(sized(request));
    engine ? started(engine).release(operation) : void(delete &operation);
  });
}

rankwise_status rankwise_progress(rankwise_engine* engine, int drive) {
  return guarded([&] {
    if (drive) return started(engine).progress() ? RANKWISE_PENDING : RANKWISE_OK;
    started(engine).hand_off();
    return RANKWISE_OK;
  });
}

rankwise_status rankwise_poll(rankwise_engine* engine, rankwise_event* event) {
  return guarded([&] {
    thread_local Event last;
    sized(event);
    if (!started(engine).events().pop(last)) return RANKWISE_PENDING;
    *event = {sizeof *event, last.kind,          last.operation,    last.user,        last.group,
              last.rank,     last.verdict.get(), last.bytes.data(), last.bytes.size()};
    return RANKWISE_OK;
  });
}

rankwise_status rankwise_wait_for_event(rankwise_engine* engine) {
  return guarded([&] {
    return started(engine).events().wait_for_any(tuning::kBlockingSlice) ? RANKWISE_OK
                                                                         : RANKWISE_PENDING;
  });
}

rankwise_status rankwise_attach(rankwise_engine* engine, uint64_t group,
                                const rankwise_data_plane* plane) {
  return guarded([&] {
    require(sized(plane).name && plane->attach && plane->start && plane->receive && plane->halt &&
                plane->abort && plane->close && plane->release,
            "a data plane must have a name, and every hook");
    require(plane->heartbeat_timeout_ms == 0 || plane->heartbeat_timeout_ms >= 1,
            "a data plane's heartbeat_timeout_ms must be 0, or at least 1");
    started(engine).attach(group, *plane);
  });
}
