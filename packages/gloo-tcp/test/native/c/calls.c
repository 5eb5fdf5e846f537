// Calls that succeed, and what the engine says of them.
#include <stdlib.h>

#include "ranks.h"

static void describe_host(void) {
  rankwise_host host = {.size = sizeof host};
  OK(rankwise_describe_host("/dev/shm", &host));
  CHECK(host.wire_version > 0 && *host.kernel && strstr(host.kernels, host.kernel));
  CHECK(strspn(host.cores, "0") < strlen(host.cores) && !host.shared_memory_error);
  OK(rankwise_describe_host("/dev/null/folder", &host));
  CHECK(host.shared_memory_error != NULL);
}

static void all_reduce(Rank* self, int32_t count) {
  int32_t* const data = malloc(count * sizeof *data);
  for (int32_t i = 0; i < count; i++) data[i] = i + self->rank;
  const Record record = all_reduce_of(WORLD, data, count);
  run(self, &record);
  for (int32_t i = 0; i < count; i++) CHECK(data[i] == 2 * i + 1);
  free(data);
}

static void premul_sum(Rank* self) {
  double value = 3;
  Record record = record_of(WORLD, RANKWISE_ALL_REDUCE);
  record.call.dtype = RANKWISE_FLOAT64;
  record.call.op = RANKWISE_PREMUL_SUM;
  record.call.factor = self->rank == 0 ? 0.5 : 2;
  add_view(&record, RANKWISE_READ, &value, 1);
  run(self, &record);
  CHECK(value == 7.5);
}

static void broadcast(Rank* self) {
  int32_t value = self->rank;
  Record record = record_of(WORLD, RANKWISE_BROADCAST);
  record.call.root = 1;
  add_view(&record, self->rank == 1 ? RANKWISE_READ : RANKWISE_WRITTEN, &value, 1);
  run(self, &record);
  CHECK(value == 1);
}

static void all_gather_backwards(Rank* self) {
  int32_t own = 10 + self->rank, all[3] = {0};
  const rankwise_axis backwards = {2, -2};
  Record record = record_of(WORLD, RANKWISE_ALL_GATHER_SINGLE);
  add_view(&record, RANKWISE_READ, &own, 1);
  add_view(&record, RANKWISE_WRITTEN, &all[2], 2)->axis_count = 1;
  memcpy(record.layout, &backwards, sizeof backwards);
  run(self, &record);
  CHECK(all[0] == 11 && all[1] == 0 && all[2] == 10);
}

static void scatter_unevenly(Rank* self) {
  int32_t all[3] = {1, 2, 3}, own[2] = {0};
  Record record = record_of(WORLD, RANKWISE_SCATTER);
  if (self->rank == 0) add_view(&record, RANKWISE_READ, all, 3)->is_split = 1;
  memcpy(record.layout, (const uint64_t[]){0, 1, 3}, 3 * sizeof(uint64_t));
  add_view(&record, RANKWISE_WRITTEN, own, 1 + self->rank);
  run(self, &record);
  CHECK(self->rank == 0 ? own[0] == 1 && own[1] == 0 : own[0] == 2 && own[1] == 3);
}

// The receive is posted first, so that it is pending, and ends with an event.
static void receive_from_any(Rank* self) {
  int32_t sent = 30 + self->rank, received = 0;
  Record receive = record_of(WORLD, RANKWISE_RECV), send = record_of(WORLD, RANKWISE_SEND);
  add_view(&receive, RANKWISE_WRITTEN, &received, 1)->peer = RANKWISE_ANY_RANK;
  add_view(&send, RANKWISE_READ, &sent, 1)->peer = self->other;
  receive.views[0].tag = send.views[0].tag = 7;
  receive.call.user = 99;
  receive.call.blocking = 0;
  rankwise_request* request = NULL;
  CHECK(rankwise_submit(self->engine, &receive.call, &request) == RANKWISE_PENDING);
  memset(&receive, 0xff, sizeof receive);  // The engine has its own copy.
  CHECK(rankwise_wait(self->engine, request) == RANKWISE_PENDING);
  meet();
  run(self, &send);
  const rankwise_event event = await_event(self, RANKWISE_EVENT_ENDED);
  CHECK(event.request == request && event.user == 99 && request->call->user == 99);
  CHECK(request->has_received && ((const Record*)request->call)->views[0].peer == self->other);
  CHECK(received == 30 + self->other);
  finish(self, request);
}

static void broadcast_object(Rank* self) {
  char text[] = "of a length that only its sender knows";
  Record record = record_of(WORLD, RANKWISE_BROADCAST_OBJECT);
  record.call.dtype = RANKWISE_UINT8;
  if (self->rank == 0) {
    add_view(&record, RANKWISE_READ, text, sizeof text)->peer = 1;
    run(self, &record);
    return;
  }
  add_view(&record, RANKWISE_WRITTEN, NULL, 0)->peer = 0;
  rankwise_request* const request = wait_for(self, submit(self, &record));
  const rankwise_view* const view = ((const Record*)request->call)->views;
  CHECK(request->has_received && (view->access & RANKWISE_ALLOCATED));
  CHECK(view->count == sizeof text && strcmp(view->data, text) == 0);
  finish(self, request);
}

// Ranks compare a label's text, whatever number each has given it.
static void label(Rank* self) {
  Record record = record_of(WORLD, RANKWISE_BARRIER);
  record.call.label = self->rank == 0 ? 1 : UINT16_MAX;
  OK(rankwise_set_label(self->engine, record.call.label, self->rank ? "loss" : "losses", 4));
  run(self, &record);
}

static void any_label(Rank* self) {
  Record record = record_of(WORLD, RANKWISE_BARRIER);
  record.call.label = 2;
  OK(rankwise_set_label(self->engine, 2, self->rank ? "x" : RANKWISE_ANY_LABEL, 1));
  run(self, &record);
  if (self->rank == 1) record.call.label = 0;
  run(self, &record);
}

// Rank 1's barrier ends while its caller only sleeps.
static void sleep_until_event(Rank* self) {
  Record record = record_of(WORLD, RANKWISE_BARRIER);
  record.call.user = 7;
  if (self->rank == 0) meet();
  rankwise_request* const request = submit(self, &record);
  if (self->rank == 1) {
    rankwise_event event = {.size = sizeof event};
    CHECK(rankwise_wait_for_event(self->engine) == RANKWISE_PENDING);
    meet();
    while (rankwise_wait_for_event(self->engine) == RANKWISE_PENDING) continue;
    OK(rankwise_poll(self->engine, &event));
    CHECK(event.kind == RANKWISE_EVENT_ENDED && event.user == 7 && event.request == request);
  }
  finish(self, request);
}

// One rank numbers its collectives, and the other leaves that to the engine.
static void sequence_numbers(Rank* self) {
  open_group(self, 1);
  for (uint64_t sequence = 1; sequence <= 3; sequence++) {
    Record record = record_of(1, RANKWISE_BARRIER);
    record.call.sequence = self->rank == 0 ? 0 : sequence;
    if (self->rank == 1) meet();
    rankwise_request* const request = submit(self, &record);
    if (self->rank == 0) {
      meet();
      CHECK(wait_for(self, request)->call->sequence == sequence);
    }
    finish(self, request);
  }
  if (self->rank == 0) {
    const rankwise_event event = await_event(self, RANKWISE_EVENT_LEFT);
    CHECK(event.group == 1 && event.rank == 1);
  }
  close_group(self, 1);
}

void calls(Rank* self) {
  describe_host();
  all_reduce(self, 3);
  all_reduce(self, 600001);
  premul_sum(self);
  broadcast(self);
  all_gather_backwards(self);
  scatter_unevenly(self);
  receive_from_any(self);
  broadcast_object(self);
  label(self);

  rankwise_statistics statistics = {.size = sizeof statistics};
  OK(rankwise_get_statistics(self->engine, WORLD, &statistics));
  CHECK(statistics.tcp_peers == (uint32_t)self->uses_tcp);
  CHECK(statistics.shared_memory_peers == (uint32_t)!self->uses_tcp);
  CHECK(statistics.calls == 10 && statistics.labelled_calls == 1 && statistics.async_calls == 1);
  CHECK(statistics.messages_sent > 0);
  any_label(self);
  sleep_until_event(self);
  sequence_numbers(self);
}
