// Several threads of each rank use its engine at once. Each has groups of its own for collectives,
// whose order must be the same on both ranks, and all send and receive in the world.
#include <stdlib.h>

#include "ranks.h"

enum { THREADS = 4, GROUPS = 3, ROUNDS = 25, LARGE = 70001 };

typedef struct Worker {
  Rank* self;
  int index;
  pthread_t thread;
  struct Worker* all;
  uint64_t submitted;
  uint64_t last_ended;  ///< By any thread's poll, under the rank's mutex.
} Worker;

/// The request of an event may be another thread's, which may have released it by now.
static void poll_for_all(Worker* worker) {
  rankwise_event event = {.size = sizeof event};
  while (rankwise_poll(worker->self->engine, &event) == RANKWISE_OK) {
    if (event.kind != RANKWISE_EVENT_ENDED || event.user == 0) continue;
    pthread_mutex_lock(&worker->self->mutex);
    worker->all[event.user % THREADS].last_ended = event.user;
    pthread_mutex_unlock(&worker->self->mutex);
  }
}

static int has_ended(Worker* worker, uint64_t user) {
  pthread_mutex_lock(&worker->self->mutex);
  const int ended = worker->last_ended == user;
  pthread_mutex_unlock(&worker->self->mutex);
  return ended;
}

/// Takes turns at waiting, at driving as an event loop does, and at only polling.
static void run_somehow(Worker* worker, Record* record) {
  rankwise_engine* const engine = worker->self->engine;
  const uint64_t way = (++worker->submitted + worker->self->rank) % 5;
  if (way < 3) {
    record->call.blocking = way > 0;
    run(worker->self, record);
    poll_for_all(worker);
    return;
  }
  record->call.blocking = 0;
  record->call.user = worker->submitted * THREADS + worker->index;
  rankwise_request* request = NULL;
  const rankwise_status status = rankwise_submit(engine, &record->call, &request);
  CHECK(status >= RANKWISE_OK);
  while (status == RANKWISE_PENDING && !has_ended(worker, record->call.user)) {
    const rankwise_status progress = rankwise_progress(engine, way == 3);
    CHECK(progress == RANKWISE_OK || progress == RANKWISE_PENDING);
    if (progress == RANKWISE_OK) sleep_ms(1);
    poll_for_all(worker);
  }
  if (!request) return;
  CHECK(!request->failure);
  OK(rankwise_release(engine, request));
}

static void exchange(Worker* worker, int32_t round) {
  Rank* const self = worker->self;
  int32_t sent = 100 * round + 10 * worker->index + self->rank, received = -1;
  Record record = record_of(WORLD, RANKWISE_BATCH_SEND_RECV);
  add_view(&record, RANKWISE_READ, &sent, 1)->peer = self->other;
  add_view(&record, RANKWISE_WRITTEN, &received, 1)->peer =
      round % 2 ? RANKWISE_ANY_RANK : self->other;
  record.views[0].tag = record.views[1].tag = worker->index;
  run_somehow(worker, &record);
  CHECK(received == sent - self->rank + self->other);
}

static void all_reduce(Worker* worker, uint64_t group, int32_t round) {
  const int32_t count = round % 8 == 7 ? LARGE : 1 + round;
  int32_t* const data = malloc(count * sizeof *data);
  for (int32_t i = 0; i < count; i++) data[i] = i + worker->index + worker->self->rank;
  Record record = all_reduce_of(group, data, count);
  record.call.label = 1 + worker->index;
  OK(rankwise_set_label(worker->self->engine, record.call.label, "a label", round % 8));
  run_somehow(worker, &record);
  for (int32_t i = 0; i < count; i++) CHECK(data[i] == 2 * (i + worker->index) + 1);
  free(data);
}

static void* work(void* context) {
  Worker* const worker = context;
  Rank* const self = worker->self;
  const rankwise_failure stop = {sizeof stop, RANKWISE_ERR_ABORTED, 0, "stop", NULL, 0};
  for (uint64_t turn = 0; turn < GROUPS; turn++) {
    const uint64_t group = 1 + turn * THREADS + worker->index;
    open_group(self, group);
    for (int32_t round = 0; round < ROUNDS; round++) {
      all_reduce(worker, group, round);
      exchange(worker, round);
    }
    rankwise_statistics statistics = {.size = sizeof statistics};
    OK(rankwise_get_statistics(self->engine, group, &statistics));
    CHECK(statistics.calls == ROUNDS);
    if (turn == 1) {
      const Record barrier = record_of(group, RANKWISE_BARRIER);
      if (self->rank == 0) OK(rankwise_fail(self->engine, group, &stop));
      finish_failed(self, submit(self, &barrier), RANKWISE_ERR_ABORTED);
    }
    close_group(self, group);
  }
  // Each thread has its own last error.
  CHECK(*rankwise_last_error() == '\0');
  REFUSED(rankwise_wait(self->engine, NULL), "a struct must be given");
  return NULL;
}

void threads(Rank* self) {
  Worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) workers[i] = (Worker){.self = self, .index = i, .all = workers};
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
}
