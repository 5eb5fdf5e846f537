// The C interface of Rankwise's engine: collectives over shared memory, TCP and UCX, and the
// control plane that supervises them. It is plain C99, and no exception crosses it.
//
// Any function may be called from any thread, but `rankwise_start` and `rankwise_destroy` not
// beside another on the same engine, and none from a callback. Set each struct's `size` to its
// `sizeof`. Ranks are the world's, except in a call and in a data plane's messages.
//
// A forked child must leave its parent's engines alone. Their sockets are closed in it.
#ifndef RANKWISE_H
#define RANKWISE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum rankwise_status {
  RANKWISE_SYSTEM_ERROR = -2,      ///< A system call or an allocation failed.
  RANKWISE_INVALID_ARGUMENT = -1,  ///< Refused, with nothing changed.
  RANKWISE_OK = 0,
  RANKWISE_ENDED = 1,   ///< The request has ended, and holds the outcome.
  RANKWISE_PENDING = 2  ///< Not yet.
} rankwise_status;

/// Why this thread's last call gave a negative status.
const char* rankwise_last_error(void);

enum rankwise_method {
#define RANKWISE_METHOD(constant, ...) RANKWISE_##constant,
#include "../ops.def"
};
enum rankwise_dtype {
#define RANKWISE_DTYPE(constant, ...) RANKWISE_##constant,
#include "../ops.def"
};
enum rankwise_op {
#define RANKWISE_OP(constant, ...) RANKWISE_##constant,
#include "../ops.def"
};
enum rankwise_failure_code {
#define RANKWISE_ERROR(constant, ...) RANKWISE_ERR_##constant,
#include "../ops.def"
};

// An engine: one rank's connections and groups.

typedef struct rankwise_engine rankwise_engine;

/// Its strings last until this thread asks again.
typedef struct rankwise_host {
  uint32_t size;
  uint32_t wire_version;
  const char* kernel;   ///< The instruction set that reductions use.
  const char* kernels;  ///< All that this CPU can run, best first, with commas between.
  const char* cores;    ///< A bit for each core that this thread may run on, in hexadecimal.
  const char* shared_memory_error;  ///< Null if shared memory works.
  int32_t single_copy;              ///< Whether a process may read another's memory.
  double cpu_quota;  ///< The cores' worth of time that cgroups allow this process, or infinity.
} rankwise_host;

/// Shared memory and single copy are probed only if a folder for shared memory is given.
rankwise_status rankwise_describe_host(const char* shared_memory_folder, rankwise_host* host);

/// Its strings last until this thread asks again.
typedef struct rankwise_ucx {
  uint32_t size;
  const char* version;
  const char* devices;  ///< Those that lead to other hosts, with commas between.
} rankwise_ucx;

/// Loads UCX and tries it. If it cannot be used, the error says why.
rankwise_status rankwise_describe_ucx(rankwise_ucx* ucx);

typedef struct rankwise_peer {
  const char* address;   ///< Numeric, IPv4 or IPv6.
  const char* location;  ///< Its host's name and its pid, for messages.
  int32_t host;          ///< Equal for the ranks that share one.
  uint16_t port;
  uint8_t shared_memory;
} rankwise_peer;

typedef struct rankwise_config {
  uint32_t size;
  int32_t rank;
  int32_t world_size;
  int32_t cores_on_host;       ///< How many the ranks of this host may run on, between them.
  const rankwise_peer* peers;  ///< By rank, this one included.
  const char* shared_memory_folder;
  double heartbeat_timeout_ms;
  uint8_t key[16];  ///< Connections prove that they know it.
  int32_t ucx;      ///< Whether UCX carries data in place of TCP. The same on every rank.
  /// The largest object that a peer may make this rank allocate. 0 stands for 4 GiB.
  uint64_t max_object_bytes;
  /// Called on any thread when there is an event to poll. It may be null.
  void (*notify)(void* context);
  void* context;
} rankwise_config;

/// Makes an engine that listens on a free port of a numeric address.
rankwise_status rankwise_listen(const char* address, rankwise_engine** engine, uint16_t* port);
/// Once the ranks know each other's ports. Then open group 0, and submit `RANKWISE_CONNECT` to it.
rankwise_status rankwise_start(rankwise_engine* engine, const rankwise_config* config);
/// Pending calls let go of their memory, and it blocks until each data plane has been released. To
/// the others, an open group is a crash.
void rankwise_destroy(rankwise_engine* engine);
/// Tells the other ranks that this process is ending by its own doing, and is not being killed.
rankwise_status rankwise_announce_exit(rankwise_engine* engine);

// Groups. Submit `RANKWISE_CLOSE` to end one.

typedef struct rankwise_failure {
  uint32_t size;
  uint32_t code;  ///< A `rankwise_failure_code`.
  uint64_t id;    ///< The same wherever one fault has failed a group. Give 0 for a new one.
  const char* message;
  const int32_t* ranks;  ///< Those at fault.
  uint32_t rank_count;
} rankwise_failure;

typedef struct rankwise_statistics {
  uint32_t size;
  uint32_t shared_memory_peers, tcp_peers, ucx_peers;  ///< The members connected to so far.
  uint64_t messages_sent;                              ///< To those, in any group.
  uint64_t offers_sent;                     ///< Of those messages, the ones that were not eager.
  uint64_t offers_pulled, offers_streamed;  ///< How the offers from those members were received.
  uint64_t calls, labelled_calls, async_calls, calls_finished_in_background;
} rankwise_statistics;

/// Each member calls it alike, and waits for no other. An id is used once.
rankwise_status rankwise_open(rankwise_engine* engine, uint64_t group, const int32_t* members,
                              uint32_t member_count);
/// Fails the group on every member, unless it has failed or closed already.
rankwise_status rankwise_fail(rankwise_engine* engine, uint64_t group,
                              const rankwise_failure* failure);
/// Sends bytes to another member, even after a failure. They come as `RANKWISE_EVENT_RECOVERY`.
rankwise_status rankwise_send_recovery(rankwise_engine* engine, uint64_t group, int32_t rank,
                                       const void* bytes, size_t byte_count);
rankwise_status rankwise_get_statistics(rankwise_engine* engine, uint64_t group,
                                        rankwise_statistics* statistics);

// Calls. A record is one run of bytes: a `rankwise_call`, its views, and then their layouts.
// The engine cannot check that the views' memory exists, and uses it until the call has ended.

enum { RANKWISE_ANY_RANK = -1 };
/// For `RANKWISE_PROBE` and `RANKWISE_MESSAGES`. It is replaced by the message's tag.
#define RANKWISE_ANY_TAG UINT32_MAX
/// With `RANKWISE_ALLOCATED` the engine marks a view that it has pointed at a received object.
enum rankwise_access { RANKWISE_READ = 1, RANKWISE_WRITTEN = 2, RANKWISE_ALLOCATED = 4 };

typedef struct rankwise_axis {
  uint64_t length;
  int64_t stride;  ///< In elements.
} rankwise_axis;

/// Its layout is `axis_count` axes, outermost first, or none if it is contiguous. If `is_split`, a
/// `uint64_t` follows for the element at which each rank's block starts, and then the count.
typedef struct rankwise_view {
  void* data;  ///< The first element.
  uint64_t count;
  int32_t peer;     ///< Of a send or receive. `RANKWISE_ANY_RANK` is replaced by the sender.
  uint32_t tag;     ///< Of a send or receive, below 2^31.
  uint32_t layout;  ///< The bytes from this view to its layout.
  uint8_t dtype;
  uint8_t access;  ///< `RANKWISE_READ` for a send and `RANKWISE_WRITTEN` for a receive.
  uint8_t axis_count;
  uint8_t is_split;
} rankwise_view;

/// ops.def says which views each method takes.
typedef struct rankwise_call {
  uint32_t size;
  uint32_t record_size;  ///< With the views and layouts.
  uint64_t group;
  uint64_t sequence;  ///< A collective's number in its group, below 2^63, or 0 for the next.
  uint64_t user;      ///< The caller's own.
  double timeout_ms;  ///< Above 0, unless the call is one that `rankwise_cancel` takes.
  double factor;      ///< This rank's, under `RANKWISE_PREMUL_SUM`.
  uint32_t root;
  uint32_t job;  ///< If not 0, the data plane's number for the work that moves the data.
  uint32_t view_count;
  uint32_t input_count;  ///< A collective's inputs come first, and then its outputs.
  uint16_t label;        ///< A number given to `rankwise_set_label`, or 0 for none.
  uint8_t method, dtype, op;
  uint8_t on_device;  ///< The views of a job are not in host memory, and have no `data`.
  uint8_t blocking;   ///< The caller has nothing else to do, and keeps at it for longer.
} rankwise_call;

/// Read it only once it has ended.
typedef struct rankwise_request {
  uint32_t size;
  int32_t has_received;             ///< Whether a view now holds an object, or a sender's rank.
  const rankwise_failure* failure;  ///< Null if it succeeded.
  const rankwise_call* call;        ///< The engine's copy, where a strided view's `data` is stale.
} rankwise_request;

/// The text of a label that pairs with any other, and with none. No UTF-8 text equals it.
#define RANKWISE_ANY_LABEL "\xff"

/// Only the first 1024 bytes count. Calls that are already submitted keep the text that they had.
rankwise_status rankwise_set_label(rankwise_engine* engine, uint16_t number, const char* text,
                                   size_t length);
/// Copies the record and starts the call. `RANKWISE_OK` means that it has succeeded, with nothing
/// to report. `RANKWISE_ENDED` and `RANKWISE_PENDING` set a request, which the caller must release.
rankwise_status rankwise_submit(rankwise_engine* engine, const rankwise_call* call,
                                rankwise_request** request);
/// Blocks for a slice of time. One thread at a time may wait for a request. Poll afterwards, since
/// `notify` is not called for the events that came meanwhile.
rankwise_status rankwise_wait(rankwise_engine* engine, rankwise_request* request);
/// Makes a `RANKWISE_PROBE` or `RANKWISE_MESSAGES` give up, unless it has found its message. It
/// then succeeds, with `RANKWISE_ANY_RANK` as its peer. It does the same at its timeout, when its
/// group closes, and when all that it waits for have left.
rankwise_status rankwise_cancel(rankwise_engine* engine, rankwise_request* request);
/// Frees a request that has ended, and its event if that is unpolled. Once the engine is destroyed,
/// give null for it, and release the pending requests too.
rankwise_status rankwise_release(rankwise_engine* engine, rankwise_request* request);
/// For an event loop. With `drive`, it makes progress for a slice or until there are events, which
/// must then be polled, and gives `RANKWISE_PENDING` if it is worth calling again. Without, it
/// hands the pending calls off to the engine's thread.
rankwise_status rankwise_progress(rankwise_engine* engine, int drive);

enum rankwise_event_kind {
  RANKWISE_EVENT_ENDED,     ///< `request` of `group`, which was pending.
  RANKWISE_EVENT_FAILED,    ///< `group`, with `failure`.
  RANKWISE_EVENT_RECOVERY,  ///< `bytes` from `rank`, about `group`.
  RANKWISE_EVENT_LEFT,      ///< `rank` has closed `group`.
  RANKWISE_EVENT_DEAD,      ///< `rank` is gone, and its host has said so.
  RANKWISE_EVENT_SILENT     ///< `rank` can no longer be heard.
};

/// `failure` and `bytes` last until this thread polls again. A thread that waits for `request` may
/// have released it already, so tell whose it is by `user`.
typedef struct rankwise_event {
  uint32_t size;
  uint32_t kind;
  rankwise_request* request;
  uint64_t user;  ///< That of the request's call.
  uint64_t group;
  int32_t rank;
  const rankwise_failure* failure;
  const void* bytes;
  size_t byte_count;
} rankwise_event;

/// Takes the oldest event, or gives `RANKWISE_PENDING` if there is none.
rankwise_status rankwise_poll(rankwise_engine* engine, rankwise_event* event);
/// Sleeps until there is an event to poll, or gives `RANKWISE_PENDING` after a slice of time. It is
/// for a binding that cannot be called back while the engine is locked.
rankwise_status rankwise_wait_for_event(rankwise_engine* engine);

// A data plane moves a group's data by other means, while the engine supervises the calls.

/// What a data plane reports, from any thread or hook, until its `release`. None of these blocks.
typedef struct rankwise_control rankwise_control;
struct rankwise_control {
  uint32_t size;
  /// The job's result is in place, or it was aborted. Either way its buffers are let go. Job 0
  /// only has the engine ask `needs` again.
  void (*finished)(rankwise_control* control, uint32_t job);
  /// The bytes come in order to that member's `receive`, once it has attached its data plane.
  void (*send)(rankwise_control* control, int32_t to, const void* bytes, size_t byte_count);
  /// It cannot go on. The group fails with this, unless another cause shows itself at once.
  void (*failed)(rankwise_control* control, const char* message);
  /// The answer to `close`.
  void (*closed)(rankwise_control* control);
};

/// The hooks but `progress` are called one at a time with the engine locked, so they must not
/// block.
typedef struct rankwise_data_plane {
  uint32_t size;
  int32_t checks_calls;         ///< Whether the ranks compare the calls of its jobs.
  double heartbeat_timeout_ms;  ///< 0, or at least 1. If below the engine's, it replaces that.
  const char* name;             ///< For messages.
  void* context;
  void (*attach)(void* context, rankwise_control* control);
  /// From within `rankwise_submit`, unless the group has stopped. Transfers have a named peer and
  /// tag 0.
  void (*start)(void* context, uint32_t job);
  void (*receive)(void* context, int32_t from, const void* bytes, size_t byte_count);
  /// The group has failed, and no job succeeds any more. Do nothing that a peer could notice.
  void (*halt)(void* context, const rankwise_failure* failure);
  /// All members have halted, so none can take an abort's effects for a result. Finish every job.
  void (*abort)(void* context);
  /// No job is left, and no peer awaits data. Free everything.
  void (*close)(void* context);
  /// After `closed`. Neither side calls the other again.
  void (*release)(void* context);
  /// Lends it the thread in `rankwise_submit`, after `start` and with the engine unlocked: again
  /// and again for a blocking call, and then once with `is_last`. It may block until `abort`, or be
  /// null.
  void (*progress)(void* context, int32_t is_last);
  /// That member, which may be this rank, is closing the group. Start nothing new that relies on
  /// its data plane, and say whether something still does, beyond the jobs that name it. It may be
  /// null.
  int32_t (*needs)(void* context, int32_t member);
} rankwise_data_plane;

/// Every member attaches one to the group, once.
rankwise_status rankwise_attach(rankwise_engine* engine, uint64_t group,
                                const rankwise_data_plane* data_plane);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
