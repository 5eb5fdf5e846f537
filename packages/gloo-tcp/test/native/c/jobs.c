// Calls whose data a data plane moves, while the engine supervises them.
#include "plane.h"

enum {
  CLOSED_CLEANLY = CLOSED | RELEASED,
  CLOSED_AFTER_FAILURE = HALTED | ABORTED | CLOSED_CLEANLY
};

static rankwise_request* submit_job(Rank* self, Plane* plane, uint64_t group, uint32_t job,
                                    int32_t* data) {
  const Record record = job_of(plane, group, job, data);
  return submit(self, &record);
}

static void succeed(Rank* self, uint64_t group) {
  int32_t values[MOST_JOBS];
  rankwise_request* requests[MOST_JOBS];
  open_group(self, group);
  Plane* const plane = attach_plane(self, group);
  for (int32_t job = 1; job < MOST_JOBS; job++) {
    values[job] = job + self->rank;
    requests[job] = submit_job(self, plane, group, job, &values[job]);
    if (job % 20 == 0) check_group_works(self, group);
  }
  for (int32_t job = 1; job < MOST_JOBS; job++) {
    finish(self, requests[job]);
    CHECK(values[job] == 2 * job + 1);
  }
  close_group(self, group);
  join_plane(plane, CLOSED_CLEANLY);
}

// The jobs finish, so only the engine's comparison can show that the calls differ.
static void mismatch(Rank* self, uint64_t group) {
  open_group(self, group);
  Plane* const plane = attach_plane(self, group);
  Record record = job_of(plane, group, 1, NULL);
  record.views[0].count += self->rank;
  const uint64_t id = finish_failed(self, submit(self, &record), RANKWISE_ERR_MISMATCH);
  close_group(self, group);
  join_plane(plane, CLOSED_AFTER_FAILURE);
  CHECK(plane->failure_id == id);
}

// Each rank has a job that the other never starts, and only an abort can finish.
static void report_error(Rank* self, uint64_t group) {
  int32_t value = 0;
  open_group(self, group);
  Plane* const plane = attach_plane(self, group);
  rankwise_request* const request = submit_job(self, plane, group, 1 + self->rank, &value);
  meet();
  if (self->rank == 0) plane->control->failed(plane->control, "it broke");
  const rankwise_failure* const failure = wait_for(self, request)->failure;
  CHECK(failure && failure->rank_count == 1 && failure->ranks[0] == 0);
  CHECK(strcmp(failure->message, "the adder failed on rank 0 (a thread): it broke") == 0);
  CHECK(plane->jobs_aborted == 1);
  finish_failed(self, request, RANKWISE_ERR_BACKEND);
  finish_failed(self, submit_job(self, plane, group, 3, &value), RANKWISE_ERR_BACKEND);
  close_group(self, group);
  join_plane(plane, CLOSED_AFTER_FAILURE);
}

// A job's number is free once the job has finished, although its call still awaits the other rank.
static void reuse_number(Rank* self, uint64_t group) {
  const rankwise_failure stop = {sizeof stop, RANKWISE_ERR_ABORTED, 0, "stop", NULL, 0};
  int32_t value = 0;
  open_group(self, group);
  Plane* const plane = attach_plane(self, group);
  if (self->rank == 0) {
    rankwise_request *first = submit_job(self, plane, group, 1, NULL), *second = NULL;
    await_finished(plane, 1);
    const Record record = job_of(plane, group, 1, &value);
    while (rankwise_submit(self->engine, &record.call, &second) < 0) sleep_ms(1);
    OK(rankwise_fail(self->engine, group, &stop));
    finish_failed(self, second, RANKWISE_ERR_ABORTED);
    CHECK(rankwise_wait(self->engine, first) == RANKWISE_ENDED);
    finish_failed(self, first, RANKWISE_ERR_ABORTED);
  }
  meet();
  close_group(self, group);
  join_plane(plane, CLOSED_AFTER_FAILURE);
}

void data_plane(Rank* self) {
  succeed(self, 1);
  mismatch(self, 2);
  report_error(self, 3);
  reuse_number(self, 4);
  check_group_works(self, WORLD);
}

// Rank 0 destroys its engine in the middle of a job, whose memory must be let go before that
// returns.
void abandoned_job(Rank* self) {
  int32_t value = 0;
  Plane* const plane = attach_plane(self, WORLD);
  rankwise_request* const request = submit_job(self, plane, WORLD, 1 + self->rank, &value);
  meet();
  if (self->rank == 1) {
    const rankwise_failure* const failure = wait_for(self, request)->failure;
    CHECK(failure && failure->code == RANKWISE_ERR_PEER_LOST && failure->ranks[0] == 0);
    close_group(self, WORLD);
  }
  rankwise_destroy(self->engine);
  self->engine = NULL;
  CHECK(plane->jobs_aborted == 1);
  OK(rankwise_release(NULL, request));
  join_plane(plane, CLOSED_AFTER_FAILURE);
}
