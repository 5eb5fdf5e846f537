/* One rank of an MPI library in the benchmark. It executes the commands that ../job.js describes.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum Op { ALL_REDUCE, BROADCAST, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, PING_PONG, SCAN, BARRIER };
static const char* const OPS[] = {"allReduce", "broadcast", "allGather", "reduceScatter",
                                  "allToAll",  "pingPong",  "scan",      "barrier"};

static enum Op op;
static int rank, size, count, part, work_steps;
static float *source, *input, *output;

static void call(void) {
  const MPI_Comm all = MPI_COMM_WORLD;
  switch (op) {
    case ALL_REDUCE:
      MPI_Allreduce(MPI_IN_PLACE, input, count, MPI_FLOAT, MPI_SUM, all);
      break;
    case BROADCAST:
      MPI_Bcast(input, count, MPI_FLOAT, 0, all);
      break;
    case ALL_GATHER:
      MPI_Allgather(input, part, MPI_FLOAT, output, part, MPI_FLOAT, all);
      break;
    case REDUCE_SCATTER:
      MPI_Reduce_scatter_block(input, output, part, MPI_FLOAT, MPI_SUM, all);
      break;
    case ALL_TO_ALL:
      MPI_Alltoall(input, part, MPI_FLOAT, output, part, MPI_FLOAT, all);
      break;
    case PING_PONG:
      if (rank == 0) MPI_Send(input, count, MPI_FLOAT, 1, 0, all);
      if (rank < 2) MPI_Recv(input, count, MPI_FLOAT, 1 - rank, 0, all, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(input, count, MPI_FLOAT, 0, 0, all);
      break;
    case SCAN:
      MPI_Scan(MPI_IN_PLACE, input, count, MPI_FLOAT, MPI_SUM, all);
      break;
    case BARRIER:
      MPI_Barrier(all);
  }
}

static void refill(void) {
  memcpy(input, source, sizeof(float) * (op == ALL_GATHER ? part : count));
}

static float base(int index) { return source[index] - rank; }

static float expected(int i) {
  const int sum_of_ranks = size * (size - 1) / 2;
  switch (op) {
    case ALL_REDUCE:
      return size * base(i) + sum_of_ranks;
    case SCAN:
      return (rank + 1) * base(i) + rank * (rank + 1) / 2;
    case ALL_GATHER:
      return base(i % part) + i / part;
    case REDUCE_SCATTER:
      return size * base(rank * part + i) + sum_of_ranks;
    case ALL_TO_ALL:
      return base(rank * part + i % part) + i / part;
    default:
      return op == PING_PONG && rank > 1 ? source[i] : base(i);
  }
}

static double check(void) {
  const float* result = op >= ALL_GATHER && op <= ALL_TO_ALL ? output : input;
  if (result == output) memset(output, 0xff, sizeof(float) * count);
  refill();
  call();
  int wrong = 0;
  for (int i = 0; i < (op == REDUCE_SCATTER ? part : count); i++) wrong += result[i] != expected(i);
  return wrong;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double repeat(int calls) {
  const double start = now();
  for (int i = 0; i < calls; i++) call();
  return now() - start;
}

static void iterate(int steps) {
  static volatile unsigned state = 1;
  for (int i = 0; i < steps; i++) state = state * 1664525u + 1013904223u;
}

/* How many steps take `seconds` on a free core, going by the quickest trial. */
static int steps_in(double seconds) {
  const int trial_steps = 100000;
  double quickest = INFINITY;
  for (int trial = 0; trial < 200; trial++) {
    const double start = now();
    iterate(trial_steps);
    const double took = now() - start;
    if (took < quickest) quickest = took;
  }
  return trial_steps * seconds / quickest;
}

static void work(void) { iterate(work_steps); }

static double repeat_after(void (*prepare)(void), int calls) {
  double seconds = 0;
  for (int i = 0; i < calls; i++) {
    prepare();
    seconds += repeat(1);
  }
  return seconds;
}

static double rewrite(int calls) { return repeat_after(refill, calls); }

static double compute(int calls) { return repeat_after(work, calls); }

static double seconds_per_call(double (*loop)(int), int calls) {
  refill();
  loop(calls / 4);
  MPI_Barrier(MPI_COMM_WORLD);
  return loop(calls) / calls;
}

static double execute(const char* verb, int calls) {
  if (strcmp(verb, "check") == 0) return check();
  if (strcmp(verb, "rewrite") == 0) return seconds_per_call(rewrite, calls);
  if (strcmp(verb, "compute") == 0) return seconds_per_call(compute, calls);
  return seconds_per_call(repeat, calls);
}

static int dial(const char* path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  const int driver = socket(AF_UNIX, SOCK_STREAM, 0);
  if (connect(driver, (struct sockaddr*)&address, sizeof address) == 0) return driver;
  perror(path);
  exit(1);
}

/* Page-aligned, as in the OSU benchmarks, so that no vector load straddles two cache lines. */
static float* allocate(int floats) {
  void* memory;
  if (posix_memalign(&memory, 4096, sizeof(float) * floats) == 0) return memory;
  fputs("out of memory\n", stderr);
  exit(1);
}

/* A collective may malloc scratch space in every call. By default glibc hands a large block back to
   the kernel when it is freed, so each call would fault all of its pages in again. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

int main(int argc, char** argv) {
  keep_freed_memory();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  work_steps = steps_in(200e-6 + 20e-6 * rank);
  const int capacity = atoi(argv[2]);
  source = allocate(capacity);
  input = allocate(capacity);
  output = allocate(capacity);
  unsigned state = 1;
  for (int i = 0; i < capacity; i++) {
    state = state * 1664525u + 1013904223u;
    source[i] = (state >> 16) + rank;
  }

  const int driver = dial(argv[1]);
  FILE* commands = fdopen(driver, "r");
  char verb[16], name[16];
  int calls;
  while (fscanf(commands, "%15s %15s %d %d", verb, name, &count, &calls) == 4) {
    for (op = 0; op < BARRIER && strcmp(name, OPS[op]) != 0;) op++;
    part = count / size;
    const double answer = execute(verb, calls);
    /* No rank may go quiet while another still needs it to make progress. */
    MPI_Barrier(MPI_COMM_WORLD);
    dprintf(driver, "%.9g\n", answer);
  }
  return MPI_Finalize();
}
