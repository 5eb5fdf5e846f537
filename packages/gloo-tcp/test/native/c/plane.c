#include "plane.h"

typedef struct Message {
  uint32_t job;
  int32_t value;
} Message;

// One lock for both ranks' planes, so that each can check how far the other has come.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Plane planes[2];

static Plane* enter(void* context) {
  Plane* const plane = context;
  pthread_mutex_lock(&mutex);
  CHECK(!(plane->stages & RELEASED));
  return plane;
}

static void leave(void) {
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

static void reach(Plane* plane, enum Stage stage) {
  CHECK(plane->stages < (int)stage);
  plane->stages |= stage;
}

static void advance(Plane* plane, uint32_t number) {
  Job* const job = &plane->jobs[number];
  if (plane->stages & ABORTED) {
    plane->jobs_aborted++;
  } else if (plane->stages & HALTED) {
    return;
  } else if (job->data) {
    const Message message = {number, *job->data};
    if (!job->is_sent)
      plane->control->send(plane->control, 1 - plane->rank, &message, sizeof message);
    job->is_sent = 1;
    if (!job->is_received) return;
    *job->data += job->theirs;
  }
  *job = (Job){0};
  plane->control->finished(plane->control, number);
  pthread_cond_broadcast(&changed);
}

static void* serve(void* context) {
  Plane* const plane = enter(context);
  for (; !(plane->stages & CLOSED); pthread_cond_wait(&changed, &mutex)) {
    for (uint32_t job = 1; job < MOST_JOBS; job++) {
      if (plane->jobs[job].is_started) advance(plane, job);
    }
  }
  rankwise_control* const control = plane->control;
  plane->control = NULL;
  leave();
  control->closed(control);
  return NULL;
}

static void on_attach(void* context, rankwise_control* control) {
  Plane* const plane = enter(context);
  CHECK(!plane->control && control->size == sizeof *control);
  plane->control = control;
  CHECK(pthread_create(&plane->thread, NULL, serve, plane) == 0);
  leave();
}

static void on_start(void* context, uint32_t job) {
  Plane* const plane = enter(context);
  CHECK(plane->stages == 0 && !plane->jobs[job].is_started);
  plane->jobs[job].is_started = 1;
  leave();
}

static void on_receive(void* context, int32_t from, const void* bytes, size_t byte_count) {
  Plane* const plane = enter(context);
  Message message;
  CHECK(plane->stages == 0 && from == 1 - plane->rank && byte_count == sizeof message);
  memcpy(&message, bytes, sizeof message);
  plane->jobs[message.job].theirs = message.value;
  plane->jobs[message.job].is_received = 1;
  leave();
}

static void on_halt(void* context, const rankwise_failure* failure) {
  // Rank 1 is late, so that a rank 0 that did not wait for it would abort first.
  if (context == &planes[1]) sleep_ms(150);
  Plane* const plane = enter(context);
  plane->failure_id = failure->id;
  reach(plane, HALTED);
  leave();
}

static void on_abort(void* context) {
  reach(enter(context), ABORTED);
  CHECK(planes[0].stages & planes[1].stages & HALTED);
  leave();
}

static void on_close(void* context) {
  Plane* const plane = enter(context);
  for (int job = 0; job < MOST_JOBS; job++) CHECK(!plane->jobs[job].is_started);
  reach(plane, CLOSED);
  leave();
}

static void on_release(void* context) {
  Plane* const plane = enter(context);
  CHECK(!plane->control);
  reach(plane, RELEASED);
  leave();
}

rankwise_data_plane hooks_of(Plane* plane) {
  return (rankwise_data_plane){.size = sizeof(rankwise_data_plane),
                               .checks_calls = 1,
                               .name = "the adder",
                               .context = plane,
                               .attach = on_attach,
                               .start = on_start,
                               .receive = on_receive,
                               .halt = on_halt,
                               .abort = on_abort,
                               .close = on_close,
                               .release = on_release};
}

Plane* attach_plane(Rank* self, uint64_t group) {
  Plane* const plane = &planes[self->rank];
  *plane = (Plane){.rank = self->rank};
  const rankwise_data_plane hooks = hooks_of(plane);
  OK(rankwise_attach(self->engine, group, &hooks));
  meet();
  return plane;
}

Record job_of(Plane* plane, uint64_t group, uint32_t job, int32_t* data) {
  Record record = all_reduce_of(group, NULL, 1);
  record.call.job = job;
  record.call.on_device = 1;
  record.call.blocking = 0;
  enter(plane)->jobs[job].data = data;
  leave();
  return record;
}

void await_finished(Plane* plane, uint32_t job) {
  for (enter(plane); plane->jobs[job].is_started;) pthread_cond_wait(&changed, &mutex);
  leave();
}

void join_plane(Plane* plane, int stages) {
  pthread_join(plane->thread, NULL);
  CHECK(plane->stages == stages);
  meet();
}
