// What the C program's scenarios share. Of the engine, they see only rankwise.h.
#ifndef RANKS_H
#define RANKS_H

#include <pthread.h>
#include <rankwise.h>
#include <string.h>

#define CHECK(claim) check((claim), #claim, __FILE__, __LINE__)
#define OK(call) CHECK((call) == RANKWISE_OK)
/// The call must be refused, with `reason` in its message.
#define REFUSED(call, reason) \
  CHECK((call) == RANKWISE_INVALID_ARGUMENT && strstr(rankwise_last_error(), reason))

enum { WORLD = 0, MAX_OBJECT_BYTES = 400000 };

/// One of two ranks, each a thread of this process.
typedef struct Rank {
  int32_t rank, other;
  int uses_tcp;
  rankwise_engine* engine;  ///< A scenario that destroys it sets this to null.
  rankwise_config config;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  int is_notified;
} Rank;

typedef struct Record {
  rankwise_call call;
  rankwise_view views[3];
  uint64_t layout[4];
} Record;

typedef void Scenario(Rank* self);
Scenario calls, failures, lost_peer, threads, listeners, refusals, data_plane, abandoned_job;

/// Runs the scenario on both ranks, in a world that is connected.
void run_pair(Scenario* scenario, int uses_tcp);
/// Returns once the other rank has called it too. It does not use the engines.
void meet(void);
void check(int holds, const char* claim, const char* file, int line);
void sleep_ms(long milliseconds);

void open_group(Rank* self, uint64_t group);
void close_group(Rank* self, uint64_t group);

/// A blocking call on int32, with no views yet.
Record record_of(uint64_t group, enum rankwise_method method);
/// Adds a send or an input if `access` is `RANKWISE_READ`, and otherwise a receive or an output.
rankwise_view* add_view(Record* record, enum rankwise_access access, void* data, uint64_t count);
Record all_reduce_of(uint64_t group, int32_t* data, uint64_t count);

/// Gives the request, or null if the call has succeeded at once.
rankwise_request* submit(Rank* self, const Record* record);
/// Gives the request back, once it has ended.
rankwise_request* wait_for(Rank* self, rankwise_request* request);
/// The call must succeed.
void finish(Rank* self, rankwise_request* request);
void run(Rank* self, const Record* record);
/// The call must fail with `code`. Gives the failure's id.
uint64_t finish_failed(Rank* self, rankwise_request* request, enum rankwise_failure_code code);
void check_group_works(Rank* self, uint64_t group);
/// Sleeps until `notify` has told of an event of that kind, and drops the others.
rankwise_event await_event(Rank* self, enum rankwise_event_kind kind);

#endif
