// A cluster whose world has a data plane that fails as NCCL does: once any rank has aborted, its
// peers' jobs finish with wrong data and no error. Cut links do not affect it.
#pragma once

#include "cluster.h"

namespace rankwise::simulation {

class DataPlaneCluster;

struct FakeDataPlane {
  DataPlaneCluster& cluster;
  Rank& rank;
  rankwise_control* control = nullptr;
  std::set<uint32_t> started, finished, spoiled;
  /// While it is set, jobs finish only by an abort.
  bool is_stalled = false;
  /// While it is set, it needs every member.
  bool needs_all = false;
  /// While it is set, it keeps a caller's thread until the abort.
  bool blocks_caller = false;
  Time halted_at = kNever, aborted_at = kNever, closed_at = kNever;

  /// Reports it from a thread of the rank's process, and so not while that is frozen.
  void finish(uint32_t job);
  void fail(const char* message);
};

class DataPlaneCluster : public Cluster {
 public:
  explicit DataPlaneCluster(int size, bool checks_calls = true);
  /// Checks that no spoiled job was taken for a result.
  ~DataPlaneCluster();

  FakeDataPlane& plane(int rank) { return planes_[rank]; }
  /// An allReduce, whose job finishes once all ranks have started it.
  std::vector<const Outcome*> start_job(const Ranks& ranks, uint32_t job,
                                        Duration timeout = kCallTimeout);
  /// Runs until each of `ranks` has aborted, which is due at a time counted from its halt.
  void expect_aborts(const Ranks& ranks, Duration earliest, Duration latest,
                     Where where = Where::current());

 private:
  void on_start(FakeDataPlane& plane, uint32_t job);
  void on_abort(FakeDataPlane& plane);

  std::deque<FakeDataPlane> planes_;
  std::map<std::pair<int, uint32_t>, const Outcome*> calls_;  ///< By rank and job.
  bool is_over_ = false;
};

}  // namespace rankwise::simulation
