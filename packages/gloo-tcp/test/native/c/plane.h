// A data plane for two ranks with a thread of its own. Its jobs add up one number from each rank.
#ifndef PLANE_H
#define PLANE_H

#include "ranks.h"

enum { MOST_JOBS = 64 };

/// The hooks that have been called, as bits.
enum Stage { HALTED = 1, ABORTED = 2, CLOSED = 4, RELEASED = 8 };

typedef struct Job {
  int32_t* data;
  int32_t theirs;
  int is_started, is_sent, is_received;
} Job;

typedef struct Plane {
  int32_t rank;
  rankwise_control* control;
  pthread_t thread;
  int stages;
  uint64_t failure_id;
  int jobs_aborted;
  Job jobs[MOST_JOBS];
} Plane;

/// Attaches this rank's plane. Both ranks call it.
Plane* attach_plane(Rank* self, uint64_t group);
rankwise_data_plane hooks_of(Plane* plane);
/// An allReduce that the plane runs as `job`. With no `data`, that finishes as soon as it starts.
Record job_of(Plane* plane, uint64_t group, uint32_t job, int32_t* data);
void await_finished(Plane* plane, uint32_t job);
/// Once the engine has released the plane. Both ranks call it.
void join_plane(Plane* plane, int stages);

#endif
