// The calls that may give up: probes, and listeners for objects.
#include <stdlib.h>

#include "ranks.h"

enum { MESSAGES = 300, LARGE = 300000 };

static Record optional_receive(uint64_t group, enum rankwise_method method, int32_t from,
                               uint32_t tag) {
  Record record = record_of(group, method);
  record.call.dtype = RANKWISE_UINT8;
  rankwise_view* const view = add_view(&record, RANKWISE_WRITTEN, NULL, 0);
  view->peer = from;
  view->tag = tag;
  return record;
}

static rankwise_request* listen_in(Rank* self, uint64_t group) {
  const Record record =
      optional_receive(group, RANKWISE_MESSAGES, RANKWISE_ANY_RANK, RANKWISE_ANY_TAG);
  return submit(self, &record);
}

/// An object is `count` bytes that each hold the low byte of its tag.
static rankwise_request* send_object(Rank* self, uint64_t group, uint32_t tag, uint64_t count) {
  Record record = record_of(group, RANKWISE_SEND_OBJECT);
  record.call.dtype = RANKWISE_UINT8;
  rankwise_view* const view =
      add_view(&record, RANKWISE_READ, memset(malloc(count), (uint8_t)tag, count), count);
  view->peer = self->other;
  view->tag = tag;
  rankwise_request* const request = wait_for(self, submit(self, &record));
  free(view->data);
  return request;
}

static const rankwise_view* outcome_of(Rank* self, rankwise_request* request) {
  CHECK(wait_for(self, request) && !request->failure && request->has_received);
  return ((const Record*)request->call)->views;
}

static void finish_given_up(Rank* self, rankwise_request* request) {
  CHECK(outcome_of(self, request)->peer == RANKWISE_ANY_RANK);
  finish(self, request);
}

static void finish_with_object(Rank* self, rankwise_request* request, uint32_t tag,
                               uint64_t count) {
  const rankwise_view* const view = outcome_of(self, request);
  CHECK(view->peer == self->other && view->tag == tag && view->count == count);
  CHECK(view->access & RANKWISE_ALLOCATED);
  const uint8_t* const bytes = view->data;
  CHECK(bytes[0] == (uint8_t)tag && memcmp(bytes, bytes + 1, count - 1) == 0);
  finish(self, request);
}

static void give_up(Rank* self) {
  Record probe = optional_receive(WORLD, RANKWISE_PROBE, self->other, 0);
  rankwise_request* const pending[] = {submit(self, &probe), listen_in(self, WORLD)};
  for (int i = 0; i < 2; i++) {
    OK(rankwise_cancel(self->engine, pending[i]));
    OK(rankwise_cancel(self->engine, pending[i]));
    finish_given_up(self, pending[i]);
  }
  for (probe.call.timeout_ms = 0; probe.call.timeout_ms <= 5; probe.call.timeout_ms += 5)
    finish_given_up(self, submit(self, &probe));
  check_group_works(self, WORLD);
}

// The object comes first and has the same tag, but each kind of call sees only its own kind.
static void probe_and_receive(Rank* self) {
  int32_t sent[3] = {1, 2, self->rank}, received[3];
  Record send = record_of(WORLD, RANKWISE_SEND), receive = record_of(WORLD, RANKWISE_RECV);
  add_view(&send, RANKWISE_READ, sent, 3)->peer = self->other;
  add_view(&receive, RANKWISE_WRITTEN, received, 3)->peer = self->other;
  send.views[0].tag = receive.views[0].tag = 7;
  const Record any = optional_receive(WORLD, RANKWISE_PROBE, RANKWISE_ANY_RANK, RANKWISE_ANY_TAG);
  const Record exact = optional_receive(WORLD, RANKWISE_PROBE, self->other, 7);
  rankwise_request* probes[3] = {submit(self, &any), submit(self, &exact)};
  meet();
  finish(self, send_object(self, WORLD, 7, 5));
  run(self, &send);
  wait_for(self, probes[0]);
  probes[2] = submit(self, &any);
  for (int i = 0; i < 3; i++) {
    OK(rankwise_cancel(self->engine, probes[i]));
    const rankwise_view* const view = outcome_of(self, probes[i]);
    CHECK(view->peer == self->other && view->tag == 7);
    CHECK(view->dtype == RANKWISE_INT32 && view->count == 3);
    finish(self, probes[i]);
  }
  run(self, &receive);
  CHECK(received[2] == self->other);
  finish_with_object(self, listen_in(self, WORLD), 7, 5);
  meet();
}

typedef struct Canceller {
  rankwise_engine* engine;
  pthread_mutex_t mutex;
  rankwise_request* request;  ///< It is not released while it is set here.
  int is_over;
} Canceller;

static void* keep_cancelling(void* context) {
  Canceller* const self = context;
  for (int is_over = 0; !is_over; sleep_ms(0)) {
    pthread_mutex_lock(&self->mutex);
    if (self->request) OK(rankwise_cancel(self->engine, self->request));
    is_over = self->is_over;
    pthread_mutex_unlock(&self->mutex);
  }
  return NULL;
}

static void tell_canceller(Canceller* canceller, rankwise_request* request, int is_over) {
  pthread_mutex_lock(&canceller->mutex);
  canceller->request = request;
  canceller->is_over = is_over;
  pthread_mutex_unlock(&canceller->mutex);
}

static uint64_t length_of(uint32_t tag) { return tag % 10 == 9 ? LARGE : 1 + tag; }

// Rank 1 starts only after the first listener has been cancelled.
static void cancel_while_messages_arrive(Rank* self) {
  if (self->rank == 1) {
    meet();
    for (uint32_t tag = 0; tag < MESSAGES; tag++) {
      finish(self, send_object(self, WORLD, tag, length_of(tag)));
      sleep_ms(tag % 8 == 0);
    }
    return;
  }
  Canceller canceller = {self->engine, PTHREAD_MUTEX_INITIALIZER, NULL, 0};
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, keep_cancelling, &canceller) == 0);
  for (uint32_t tag = 0, turn = 0; tag < MESSAGES; turn++) {
    rankwise_request* const request = listen_in(self, WORLD);
    tell_canceller(&canceller, request, 0);
    const int has_given_up = outcome_of(self, request)->peer == RANKWISE_ANY_RANK;
    tell_canceller(&canceller, NULL, 0);
    if (has_given_up) {
      finish(self, request);
    } else {
      finish_with_object(self, request, tag, length_of(tag));
      tag++;
    }
    if (turn == 0) meet();
  }
  tell_canceller(&canceller, NULL, 1);
  pthread_join(thread, NULL);
}

// Rank 1's listener ends with its own close, and rank 0's with that of the only other rank.
static void end_with_close(Rank* self, uint64_t group) {
  open_group(self, group);
  rankwise_request* const request = listen_in(self, group);
  if (self->rank == 1) close_group(self, group);
  finish_given_up(self, request);
  if (self->rank == 0) close_group(self, group);
}

static void refuse_object_over_limit(Rank* self, uint64_t group) {
  open_group(self, group);
  if (self->rank == 1) {
    finish(self, send_object(self, group, 1, MAX_OBJECT_BYTES));
  } else {
    finish_with_object(self, listen_in(self, group), 1, MAX_OBJECT_BYTES);
  }
  meet();
  rankwise_request* const request = self->rank == 1
                                        ? send_object(self, group, 1, MAX_OBJECT_BYTES + 1)
                                        : wait_for(self, listen_in(self, group));
  CHECK(request && request->failure && strstr(request->failure->message, "has a limit of"));
  finish_failed(self, request, RANKWISE_ERR_BACKEND);
  close_group(self, group);
}

void listeners(Rank* self) {
  give_up(self);
  probe_and_receive(self);
  cancel_while_messages_arrive(self);
  end_with_close(self, 1);
  refuse_object_over_limit(self, 2);
  check_group_works(self, WORLD);
}
