// Each argument that rankwise.h refuses. Only rank 0 gives them, so that the groups would not work
// afterwards if a refused call had counted, or had sent anything.
#include <math.h>

#include "plane.h"

enum { SUPERVISED = 1, CLOSED_GROUP = 2, CLOSING_GROUP = 3, UNKNOWN_GROUP = 9 };

#define WRONG_SIZE "a struct must be given, with the size"
#define NOT_RUNNING "the engine is not running"
#define NOT_OPEN "the group is not open"

/// Gives `call` a copy of `original`, named `changed`, once `change` has been made to that.
#define REFUSED_WITH(Type, original, change, call, reason) \
  do {                                                     \
    Type changed = original;                               \
    (void)(change);                                        \
    REFUSED(call, reason);                                 \
  } while (0)

#define BAD_CONFIG(change, reason) \
  REFUSED_WITH(rankwise_config, config, changed.change, rankwise_start(engine, &changed), reason)
#define BAD_FAILURE(change, reason)                                                            \
  REFUSED_WITH(rankwise_failure, stop, changed.change, rankwise_fail(engine, WORLD, &changed), \
               reason)
#define BAD_PLANE(change, reason)                          \
  REFUSED_WITH(rankwise_data_plane, hooks, changed.change, \
               rankwise_attach(engine, WORLD, &changed), reason)
#define BAD_CALL(original, change, reason) \
  REFUSED_WITH(Record, original, changed.change, try_submit(engine, &changed), reason)

static const rankwise_failure stop = {sizeof stop, RANKWISE_ERR_ABORTED, 0, "stop", NULL, 0};

static rankwise_status try_submit(rankwise_engine* engine, const Record* record) {
  rankwise_request* request = NULL;
  const rankwise_status status = rankwise_submit(engine, &record->call, &request);
  return request ? RANKWISE_PENDING : status;
}

static void refuse_without_engine(rankwise_engine* engine) {
  rankwise_statistics statistics = {.size = sizeof statistics};
  rankwise_event event = {.size = sizeof event};
  rankwise_request request = {.size = sizeof request};
  const rankwise_data_plane hooks = hooks_of(NULL);
  const Record barrier = record_of(WORLD, RANKWISE_BARRIER);
  REFUSED(rankwise_announce_exit(engine), NOT_RUNNING);
  REFUSED(rankwise_open(engine, WORLD, (const int32_t[]){0}, 1), NOT_RUNNING);
  REFUSED(rankwise_fail(engine, WORLD, &stop), NOT_RUNNING);
  REFUSED(rankwise_send_recovery(engine, WORLD, 0, "", 0), NOT_RUNNING);
  REFUSED(rankwise_get_statistics(engine, WORLD, &statistics), NOT_RUNNING);
  REFUSED(rankwise_set_label(engine, 1, "", 0), NOT_RUNNING);
  REFUSED(try_submit(engine, &barrier), NOT_RUNNING);
  REFUSED(rankwise_wait(engine, &request), NOT_RUNNING);
  REFUSED(rankwise_cancel(engine, &request), NOT_RUNNING);
  REFUSED(rankwise_progress(engine, 0), NOT_RUNNING);
  REFUSED(rankwise_progress(engine, 1), NOT_RUNNING);
  REFUSED(rankwise_poll(engine, &event), NOT_RUNNING);
  REFUSED(rankwise_wait_for_event(engine), NOT_RUNNING);
  REFUSED(rankwise_attach(engine, WORLD, &hooks), NOT_RUNNING);
  if (engine) REFUSED(rankwise_release(engine, &request), NOT_RUNNING);
}

static void refuse_starts(Rank* self) {
  rankwise_engine* engine = NULL;
  rankwise_peer peer = {.address = "127.0.0.1", .location = "alone"};
  rankwise_config config = self->config;
  config.world_size = 1;
  config.peers = &peer;
  config.notify = NULL;
  REFUSED(rankwise_describe_ucx(NULL), WRONG_SIZE);
  REFUSED(rankwise_describe_host(NULL, NULL), WRONG_SIZE);
  REFUSED(rankwise_describe_host(NULL, &(rankwise_host){.size = 4}), WRONG_SIZE);
  REFUSED(rankwise_listen(NULL, &engine, &peer.port), "must be given");
  REFUSED(rankwise_listen(peer.address, NULL, &peer.port), "must be given");
  REFUSED(rankwise_listen(peer.address, &engine, NULL), "must be given");
  REFUSED(rankwise_listen("no address", &engine, &peer.port), "is not an IP address");
  REFUSED(rankwise_start(engine, &config), "must be listening");
  refuse_without_engine(engine);
  rankwise_destroy(engine);

  OK(rankwise_listen(peer.address, &engine, &peer.port));
  refuse_without_engine(engine);
  REFUSED(rankwise_start(engine, NULL), WRONG_SIZE);
  BAD_CONFIG(size++, WRONG_SIZE);
  BAD_CONFIG(rank = -1, "the rank must be below world_size");
  BAD_CONFIG(rank = 1, "the rank must be below world_size");
  BAD_CONFIG(world_size = 0, "the rank must be below world_size");
  BAD_CONFIG(peers = NULL, "each rank must have a peer");
  BAD_CONFIG(heartbeat_timeout_ms = 0.5, "heartbeat_timeout_ms");
  BAD_CONFIG(heartbeat_timeout_ms = NAN, "heartbeat_timeout_ms");
  BAD_CONFIG(shared_memory_folder = NULL, "shared_memory_folder");
  BAD_CONFIG(peers = &(rankwise_peer){.location = ""}, "numeric address");
  BAD_CONFIG(peers = &(rankwise_peer){.address = peer.address}, "a location");
  BAD_CONFIG(peers = (&(rankwise_peer){.address = "no address", .location = ""}),
             "numeric address");
  OK(rankwise_start(engine, &config));
  REFUSED(rankwise_start(engine, &config), "not started");
  rankwise_destroy(engine);
}

static void refuse_arguments(rankwise_engine* engine) {
  rankwise_statistics statistics = {.size = sizeof statistics};
  const rankwise_data_plane hooks = hooks_of(NULL);
  const int32_t ranks[] = {-1, 0, 0, 1, 2};
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, NULL, 2), "the ranks must be given");
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, &ranks[0], 2), "one of the world's");
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, &ranks[2], 3), "one of the world's");
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, &ranks[1], 2), "none twice");
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, &ranks[3], 1), "must include this rank");
  REFUSED(rankwise_open(engine, UNKNOWN_GROUP, NULL, 0), "must include this rank");
  REFUSED(rankwise_open(engine, WORLD, &ranks[2], 2), "used twice");
  REFUSED(rankwise_open(engine, CLOSED_GROUP, &ranks[2], 2), "used twice");

  REFUSED(rankwise_fail(engine, WORLD, NULL), WRONG_SIZE);
  REFUSED(rankwise_fail(engine, UNKNOWN_GROUP, &stop), NOT_OPEN);
  BAD_FAILURE(size--, WRONG_SIZE);
  BAD_FAILURE(code = 256, "a code of ops.def");
  BAD_FAILURE(message = NULL, "a message");
  BAD_FAILURE(rank_count = 1, "the ranks must be given");
  BAD_FAILURE(rank_count = (changed.ranks = &ranks[4], 1), "one of the world's");

  REFUSED(rankwise_send_recovery(engine, WORLD, 1, NULL, 1), "give bytes");
  REFUSED(rankwise_send_recovery(engine, WORLD, 1, "", (size_t)1 << 30), "under 1 GiB");
  REFUSED(rankwise_send_recovery(engine, WORLD, 2, "", 1), "no member");
  REFUSED(rankwise_send_recovery(engine, WORLD, RANKWISE_ANY_RANK, "", 1), "no member");
  REFUSED(rankwise_send_recovery(engine, CLOSED_GROUP, 1, "", 1), NOT_OPEN);
  REFUSED(rankwise_get_statistics(engine, WORLD, NULL), WRONG_SIZE);
  REFUSED(rankwise_get_statistics(engine, UNKNOWN_GROUP, &statistics), NOT_OPEN);
  REFUSED(rankwise_set_label(engine, 0, "", 0), "a number above 0");
  REFUSED(rankwise_set_label(engine, 1, NULL, 0), "a text");
  REFUSED(rankwise_wait(engine, NULL), WRONG_SIZE);
  REFUSED(rankwise_cancel(engine, NULL), WRONG_SIZE);
  REFUSED(rankwise_release(engine, NULL), WRONG_SIZE);
  REFUSED(rankwise_poll(engine, NULL), WRONG_SIZE);
  REFUSED(rankwise_poll(engine, &(rankwise_event){0}), WRONG_SIZE);

  REFUSED(rankwise_attach(engine, WORLD, NULL), WRONG_SIZE);
  REFUSED(rankwise_attach(engine, UNKNOWN_GROUP, &hooks), NOT_OPEN);
  REFUSED(rankwise_attach(engine, SUPERVISED, &hooks), "has a data plane already");
  BAD_PLANE(size = 0, WRONG_SIZE);
  BAD_PLANE(heartbeat_timeout_ms = 1e-9, "heartbeat_timeout_ms");
  BAD_PLANE(name = NULL, "a name");
  BAD_PLANE(attach = NULL, "every hook");
  BAD_PLANE(start = NULL, "every hook");
  BAD_PLANE(receive = NULL, "every hook");
  BAD_PLANE(halt = NULL, "every hook");
  BAD_PLANE(abort = NULL, "every hook");
  BAD_PLANE(close = NULL, "every hook");
  BAD_PLANE(release = NULL, "every hook");
}

static void refuse_collectives(rankwise_engine* engine) {
  int32_t data[8] = {0};
  rankwise_request* request = NULL;
  const Record sum = all_reduce_of(WORLD, data, 4), barrier = record_of(WORLD, RANKWISE_BARRIER);
  REFUSED(rankwise_submit(engine, NULL, &request), WRONG_SIZE);
  REFUSED(rankwise_submit(engine, &sum.call, NULL), "a place for the request");
  BAD_CALL(sum, call.size += 8, WRONG_SIZE);
  BAD_CALL(sum, call.record_size = sizeof sum.call + sizeof *sum.views - 1, "record_size");
  BAD_CALL(sum, call.view_count = 1u << 27, "record_size");
  BAD_CALL(sum, call.group = UNKNOWN_GROUP, NOT_OPEN);
  BAD_CALL(sum, call.group = CLOSED_GROUP, NOT_OPEN);
  BAD_CALL(sum, call.group = CLOSING_GROUP, "is being closed");
  BAD_CALL(sum, call.method = 200, "rows of ops.def");
  BAD_CALL(sum, call.dtype = 200, "rows of ops.def");
  BAD_CALL(sum, call.op = 200, "rows of ops.def");
  BAD_CALL(sum, call.op = RANKWISE_PREMUL_SUM, "the op must fit the dtype");
  BAD_CALL(barrier, call.op = RANKWISE_MAX, "where nothing is reduced");
  BAD_CALL(sum, call.root = 1, "0 where there is none");
  BAD_CALL(sum, call.root = (changed.call.method = RANKWISE_REDUCE, 2), "the root must be a rank");
  BAD_CALL(sum, call.timeout_ms = 0, "timeout_ms");
  BAD_CALL(sum, call.timeout_ms = NAN, "timeout_ms");
  BAD_CALL(sum, call.sequence = 1, "must rise");
  BAD_CALL(sum, call.sequence = UINT64_MAX, "below 2^63");
  OK(rankwise_set_label(engine, 2, "", 0));
  BAD_CALL(sum, call.label = 1, "has not been set");
  BAD_CALL(sum, call.label = 3, "has not been set");
  BAD_CALL(sum, call.on_device = 1, "needs a job");
  BAD_CALL(sum, call.job = 1, "needs a data plane");
  BAD_CALL(sum, call.job = (changed.call.group = SUPERVISED, 1), "not in use");
  BAD_CALL(record_of(SUPERVISED, RANKWISE_CLOSE), call.job = 2, "can have none");
  BAD_CALL(sum, call.input_count = 2, "input_count");
  BAD_CALL(sum, call.input_count = 0, "must have one view");
  BAD_CALL(sum, call.method = RANKWISE_BARRIER, "more views than");
  BAD_CALL(sum, views[0].dtype = 200, "a dtype of ops.def");
  BAD_CALL(sum, views[0].dtype = RANKWISE_INT8, "must have its dtype");
  BAD_CALL(sum, views[0].count = UINT64_C(1) << 56, "fewer than 2^56");
  BAD_CALL(sum, views[0].data = NULL, "data must be set");
  BAD_CALL(sum, views[0].data = (char*)data + 2, "aligned for its dtype");
  BAD_CALL(sum, call.op = (changed.call.method = RANKWISE_SCAN_EXCLUSIVE, RANKWISE_AVG),
           "no identity");

  Record indexed = record_of(WORLD, RANKWISE_ALL_REDUCE_WITH_INDEX);
  indexed.call.op = RANKWISE_MIN;
  add_view(&indexed, RANKWISE_READ, data, 4);
  add_view(&indexed, RANKWISE_READ, data + 4, 4);
  BAD_CALL(indexed, call.op = RANKWISE_SUM, "min or max");
  BAD_CALL(indexed, call.view_count = changed.call.input_count = 1, "as many integers");
  BAD_CALL(indexed, call.input_count = 1, "more views than");
  BAD_CALL(indexed, views[0].dtype = RANKWISE_UINT32, "must have its dtype");
  BAD_CALL(indexed, views[1].count = 3, "as many integers");
  BAD_CALL(indexed, views[1].dtype = RANKWISE_FLOAT32, "as many integers");
  BAD_CALL(indexed, views[1].dtype = RANKWISE_BOOL, "as many integers");

  Record gather = record_of(WORLD, RANKWISE_GATHER);
  add_view(&gather, RANKWISE_READ, data, 2);
  add_view(&gather, RANKWISE_WRITTEN, data + 4, 4);
  BAD_CALL(gather, call.root = 1, "more views than");
  BAD_CALL(gather, call.view_count = 1, "a view for each rank");
  BAD_CALL(gather, views[1].count = 3, "divides among them");
  BAD_CALL(gather, views[0].count = 3, "own block must have one length");
  gather.views[1].count = 2;
  add_view(&gather, RANKWISE_WRITTEN, data + 6, 1);
  BAD_CALL(gather, call.method = RANKWISE_ALL_GATHER_SINGLE, "its blocks in one view");
}

static void refuse_layouts(rankwise_engine* engine) {
  int32_t data[8] = {0};
  Record strided = all_reduce_of(WORLD, data, 4), split = record_of(WORLD, RANKWISE_SCATTER);
  strided.views[0].axis_count = 2;
  memcpy(strided.layout, (const rankwise_axis[]){{2, 1}, {2, 2}}, sizeof strided.layout);
  BAD_CALL(strided, views[0].layout -= 4, "layout must be aligned");
  BAD_CALL(strided, views[0].layout = 0, "follow the views");
  BAD_CALL(strided, views[0].layout = UINT32_MAX - 7, "in the record");
  BAD_CALL(strided, views[0].axis_count = 3, "in the record");
  BAD_CALL(strided, layout[0] = 3, "multiply to its count");
  BAD_CALL(strided, layout[0] = (UINT64_C(1) << 63) + 2, "too long");

  add_view(&split, RANKWISE_READ, data, 4)->is_split = 1;
  add_view(&split, RANKWISE_WRITTEN, data + 4, 1);
  memcpy(split.layout, (const uint64_t[]){0, 1, 4, 0}, sizeof split.layout);
  BAD_CALL(split, call.method = RANKWISE_REDUCE_SCATTER_SINGLE, "takes no splits");
  BAD_CALL(split, views[0].is_split = 2, "is_split");
  BAD_CALL(split, views[0].layout += 16, "in the record");
  BAD_CALL(split, layout[0] = 1, "rise from 0 to its count");
  BAD_CALL(split, layout[1] = 5, "rise from 0 to its count");
  BAD_CALL(split, layout[2] = 5, "rise from 0 to its count");
  BAD_CALL(split, layout[1] = 2, "own block must have one length");
}

static void refuse_transfers(rankwise_engine* engine) {
  int32_t value = 0;
  Record send = record_of(WORLD, RANKWISE_SEND), job = record_of(SUPERVISED, RANKWISE_RECV);
  add_view(&send, RANKWISE_READ, &value, 1)->peer = 1;
  BAD_CALL(send, call.view_count = 0, "must have one view");
  BAD_CALL(send, call.sequence = 100, "only a collective");
  BAD_CALL(send, views[0].access |= RANKWISE_WRITTEN, "a transfer's access");
  BAD_CALL(send, views[0].peer = 2, "a transfer's peer");
  BAD_CALL(send, views[0].peer = RANKWISE_ANY_RANK, "a transfer's peer");
  BAD_CALL(send, views[0].tag = 1u << 31, "a tag must be below 2^31");
  BAD_CALL(send, call.method = RANKWISE_SEND_OBJECT, "contiguous bytes");

  add_view(&job, RANKWISE_WRITTEN, &value, 1)->peer = 1;
  job.call.job = 2;
  BAD_CALL(job, views[0].peer = RANKWISE_ANY_RANK, "a transfer's peer");
  BAD_CALL(job, views[0].tag = 1, "0 in a job");

  Record object = record_of(WORLD, RANKWISE_RECV_OBJECT);
  object.call.dtype = RANKWISE_UINT8;
  add_view(&object, RANKWISE_WRITTEN, NULL, 0)->peer = 1;
  BAD_CALL(object, views[0].axis_count = 1, "contiguous bytes");
  BAD_CALL(object, views[0].tag = RANKWISE_ANY_TAG, "a tag must be below 2^31");
  BAD_CALL(object, call.timeout_ms = 0, "timeout_ms");

  for (int i = 0; i < 2; i++) {
    object.call.method = i ? RANKWISE_PROBE : RANKWISE_MESSAGES;
    BAD_CALL(object, call.timeout_ms = -1, "timeout_ms");
    BAD_CALL(object, call.timeout_ms = NAN, "timeout_ms");
    BAD_CALL(object, call.job = (changed.call.group = SUPERVISED, 2), "can have none");
    BAD_CALL(object, views[0].access = RANKWISE_READ, "only receives");
    BAD_CALL(object, views[0].tag = RANKWISE_ANY_TAG - 1, "a tag must be below 2^31");
    BAD_CALL(object, views[0].dtype = RANKWISE_INT8, "contiguous bytes");
  }

  Record varying = record_of(WORLD, RANKWISE_ALL_GATHER_VARYING);
  add_view(&varying, RANKWISE_WRITTEN, NULL, 0)->peer = 1;
  BAD_CALL(varying, views[0].peer = RANKWISE_ANY_RANK, "a transfer's peer");
  BAD_CALL(varying, views[0].dtype = RANKWISE_UINT8, "must have its dtype");
  BAD_CALL(varying, views[0].axis_count = 1, "allocates must be contiguous");
}

void refusals(Rank* self) {
  int32_t value = 1;
  for (uint64_t group = SUPERVISED; group <= CLOSING_GROUP; group++) open_group(self, group);
  close_group(self, CLOSED_GROUP);
  check_group_works(self, WORLD);
  Plane* const plane = attach_plane(self, SUPERVISED);
  const Record job = job_of(plane, SUPERVISED, 1, &value);
  const Record barrier = record_of(CLOSING_GROUP, RANKWISE_BARRIER);
  const Record close = record_of(CLOSING_GROUP, RANKWISE_CLOSE);
  // Rank 1 waits here, so that rank 0's three calls are pending during its refusals.
  if (self->rank == 1) meet();
  rankwise_request* pending[3];
  pending[0] = submit(self, &job);
  pending[1] = submit(self, &barrier);
  pending[2] = submit(self, &close);
  if (self->rank == 0) {
    REFUSED(rankwise_release(self->engine, pending[0]), "has not ended");
    REFUSED(rankwise_cancel(self->engine, pending[1]), "only a probe or a listener");
    refuse_starts(self);
    refuse_arguments(self->engine);
    refuse_collectives(self->engine);
    refuse_layouts(self->engine);
    refuse_transfers(self->engine);
    meet();
  }
  for (int i = 0; i < 3; i++) finish(self, pending[i]);
  CHECK(value == 2);
  open_group(self, UNKNOWN_GROUP);
  for (uint64_t i = 0, groups[] = {WORLD, SUPERVISED, UNKNOWN_GROUP}; i < 3; i++) {
    check_group_works(self, groups[i]);
    if (groups[i] != WORLD) close_group(self, groups[i]);
  }
  join_plane(plane, CLOSED | RELEASED);
}
