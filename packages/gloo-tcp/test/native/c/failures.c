// Groups that fail, and what each rank is told.
#include "ranks.h"

/// Whether both ranks give the same number.
static int is_shared(Rank* self, uint64_t number) {
  static uint64_t numbers[2];
  numbers[self->rank] = number;
  meet();
  const int same = numbers[0] == numbers[1];
  meet();
  return same;
}

static uint64_t mismatch(Rank* self, uint64_t group, uint64_t count, const char* label,
                         const char* expected) {
  int32_t data[2] = {0};
  Record record = all_reduce_of(group, data, count);
  record.call.label = 1;
  open_group(self, group);
  OK(rankwise_set_label(self->engine, 1, label, strlen(label)));
  rankwise_request* const request = wait_for(self, submit(self, &record));
  CHECK(request && request->failure);
  const rankwise_failure* const failure = request->failure;
  CHECK(failure->size == sizeof *failure && strstr(failure->message, expected));
  CHECK(failure->rank_count == 2 && failure->ranks[0] == 0 && failure->ranks[1] == 1);
  const uint64_t id = finish_failed(self, request, RANKWISE_ERR_MISMATCH);
  CHECK(id != 0 && is_shared(self, id));

  const rankwise_event event = await_event(self, RANKWISE_EVENT_FAILED);
  CHECK(event.group == group && event.failure->id == id);
  CHECK(finish_failed(self, submit(self, &record), RANKWISE_ERR_MISMATCH) == id);
  close_group(self, group);
  return id;
}

static void abort_and_recover(Rank* self, uint64_t group) {
  const rankwise_failure failure = {sizeof failure, RANKWISE_ERR_ABORTED, 77,
                                    "stop",         &self->rank,          1};
  open_group(self, group);
  if (self->rank == 1) OK(rankwise_fail(self->engine, group, &failure));
  rankwise_event event = await_event(self, RANKWISE_EVENT_FAILED);
  CHECK(event.group == group && event.failure->code == RANKWISE_ERR_ABORTED);
  CHECK(event.failure->id == 77 && strcmp(event.failure->message, "stop") == 0);
  CHECK(event.failure->rank_count == 1 && event.failure->ranks[0] == 1);

  OK(rankwise_send_recovery(self->engine, group, self->other, "a\0b", 3));
  event = await_event(self, RANKWISE_EVENT_RECOVERY);
  CHECK(event.group == group && event.rank == self->other);
  CHECK(event.byte_count == 3 && memcmp(event.bytes, "a\0b", 3) == 0);
  close_group(self, group);
  OK(rankwise_fail(self->engine, group, &failure));
}

void failures(Rank* self) {
  const uint64_t first = mismatch(self, 1, 1 + self->rank, "loss", "allReduce(2 int32");
  CHECK(mismatch(self, 2, 1, self->rank ? "loss" : "gain", "label \"gain\"") != first);
  abort_and_recover(self, 3);
  check_group_works(self, WORLD);
}

// Rank 1 goes with a receive pending, while rank 0 waits for it.
void lost_peer(Rank* self) {
  int32_t value = 0;
  Record record = record_of(WORLD, RANKWISE_RECV);
  add_view(&record, RANKWISE_WRITTEN, &value, 1)->peer = self->other;
  rankwise_request* const request = submit(self, &record);
  meet();
  if (self->rank == 1) {
    OK(rankwise_announce_exit(self->engine));
  } else {
    CHECK(await_event(self, RANKWISE_EVENT_DEAD).rank == 1);
    const rankwise_failure* const failure = wait_for(self, request)->failure;
    CHECK(failure && failure->code == RANKWISE_ERR_PEER_LOST);
    CHECK(failure->rank_count == 1 && failure->ranks[0] == 1);
    CHECK(strstr(failure->message, "rank 1 (a thread) exited") != NULL);
    close_group(self, WORLD);
  }
  rankwise_destroy(self->engine);
  self->engine = NULL;
  OK(rankwise_release(NULL, request));
}
