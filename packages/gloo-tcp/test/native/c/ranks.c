#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_barrier_t both_ranks;
static Scenario* running;

void check(int holds, const char* claim, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: not true: %s\nlast error: %s\n", file, line, claim,
          rankwise_last_error());
  _Exit(1);
}

void meet(void) { pthread_barrier_wait(&both_ranks); }

void sleep_ms(long milliseconds) {
  const struct timespec duration = {0, milliseconds * 1000000};
  nanosleep(&duration, NULL);
}

Record record_of(uint64_t group, enum rankwise_method method) {
  return (Record){.call = {.size = sizeof(rankwise_call),
                           .record_size = sizeof(Record),
                           .group = group,
                           .timeout_ms = 60000,
                           .method = method,
                           .dtype = RANKWISE_INT32,
                           .blocking = 1}};
}

rankwise_view* add_view(Record* record, enum rankwise_access access, void* data, uint64_t count) {
  rankwise_view* const view = &record->views[record->call.view_count++];
  record->call.input_count += access == RANKWISE_READ;
  *view = (rankwise_view){.data = data,
                          .count = count,
                          .layout = (uint32_t)((char*)record->layout - (char*)view),
                          .dtype = record->call.dtype,
                          .access = access};
  return view;
}

Record all_reduce_of(uint64_t group, int32_t* data, uint64_t count) {
  Record record = record_of(group, RANKWISE_ALL_REDUCE);
  add_view(&record, RANKWISE_READ, data, count);
  return record;
}

rankwise_request* submit(Rank* self, const Record* record) {
  rankwise_request* request = NULL;
  const rankwise_status status = rankwise_submit(self->engine, &record->call, &request);
  CHECK(status >= RANKWISE_OK && (status == RANKWISE_OK) == (request == NULL));
  return request;
}

rankwise_request* wait_for(Rank* self, rankwise_request* request) {
  rankwise_status status = request ? RANKWISE_PENDING : RANKWISE_ENDED;
  while (status == RANKWISE_PENDING) status = rankwise_wait(self->engine, request);
  CHECK(status == RANKWISE_ENDED);
  return request;
}

void finish(Rank* self, rankwise_request* request) {
  if (!wait_for(self, request)) return;
  if (request->failure) check(0, request->failure->message, __FILE__, __LINE__);
  OK(rankwise_release(self->engine, request));
}

void run(Rank* self, const Record* record) { finish(self, submit(self, record)); }

uint64_t finish_failed(Rank* self, rankwise_request* request, enum rankwise_failure_code code) {
  CHECK(wait_for(self, request) && request->failure);
  check(request->failure->code == code, request->failure->message, __FILE__, __LINE__);
  const uint64_t id = request->failure->id;
  OK(rankwise_release(self->engine, request));
  return id;
}

void check_group_works(Rank* self, uint64_t group) {
  int32_t value = 20 + self->rank;
  const Record record = all_reduce_of(group, &value, 1);
  run(self, &record);
  CHECK(value == 41);
}

void open_group(Rank* self, uint64_t group) {
  OK(rankwise_open(self->engine, group, (const int32_t[]){0, 1}, 2));
}

// Closing a group that has failed gives that failure.
void close_group(Rank* self, uint64_t group) {
  const Record record = record_of(group, RANKWISE_CLOSE);
  rankwise_request* const request = wait_for(self, submit(self, &record));
  if (request) OK(rankwise_release(self->engine, request));
}

static void notify(void* context) {
  Rank* const self = context;
  pthread_mutex_lock(&self->mutex);
  self->is_notified = 1;
  pthread_cond_signal(&self->changed);
  pthread_mutex_unlock(&self->mutex);
}

rankwise_event await_event(Rank* self, enum rankwise_event_kind kind) {
  rankwise_event event = {.size = sizeof event};
  OK(rankwise_progress(self->engine, 0));
  for (;;) {
    while (rankwise_poll(self->engine, &event) == RANKWISE_OK) {
      if (event.kind == kind) return event;
    }
    pthread_mutex_lock(&self->mutex);
    while (!self->is_notified) pthread_cond_wait(&self->changed, &self->mutex);
    self->is_notified = 0;
    pthread_mutex_unlock(&self->mutex);
  }
}

static void* run_rank(void* context) {
  Rank* const self = context;
  const Record connect = record_of(WORLD, RANKWISE_CONNECT);
  const Record close = record_of(WORLD, RANKWISE_CLOSE);
  OK(rankwise_start(self->engine, &self->config));
  open_group(self, WORLD);
  run(self, &connect);
  meet();
  running(self);
  if (self->engine) run(self, &close);
  rankwise_destroy(self->engine);
  return NULL;
}

void run_pair(Scenario* scenario, int uses_tcp) {
  Rank ranks[2];
  rankwise_peer peers[2];
  pthread_t owners[2];
  running = scenario;
  pthread_barrier_init(&both_ranks, NULL, 2);
  for (int32_t rank = 0; rank < 2; rank++) {
    Rank* const self = &ranks[rank];
    *self = (Rank){.rank = rank,
                   .other = 1 - rank,
                   .uses_tcp = uses_tcp,
                   .config = {.size = sizeof(rankwise_config),
                              .rank = rank,
                              .world_size = 2,
                              .cores_on_host = 2,
                              .peers = peers,
                              .shared_memory_folder = "/dev/shm",
                              .heartbeat_timeout_ms = 300000,
                              .key = {1, 2, 3},
                              .max_object_bytes = MAX_OBJECT_BYTES,
                              .notify = notify,
                              .context = self}};
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->changed, NULL);
    peers[rank] = (rankwise_peer){"127.0.0.1", "a thread", .shared_memory = !uses_tcp};
    OK(rankwise_listen(peers[rank].address, &self->engine, &peers[rank].port));
  }
  for (int rank = 0; rank < 2; rank++)
    CHECK(pthread_create(&owners[rank], NULL, run_rank, &ranks[rank]) == 0);
  for (int rank = 0; rank < 2; rank++) pthread_join(owners[rank], NULL);
  pthread_barrier_destroy(&both_ranks);
}
