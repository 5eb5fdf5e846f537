#include "fake_data_plane.h"

namespace rankwise::simulation {
namespace {

bool takes_results(const FakeDataPlane& plane) {
  if (plane.halted_at != kNever || plane.closed_at != kNever || plane.rank.is_killed) return false;
  Engine& engine = *plane.rank.engine;
  // A rank starts to leave only once it has no job left.
  return !engine.groups_.find(kWorld)->closing().leaving() &&
         engine.supervisor_.lease_.holds(now());
}

}  // namespace

void FakeDataPlane::finish(uint32_t job) {
  if (!finished.insert(job).second) return;
  simulator().spawn(rank.process, [this, job] { control->finished(control, job); });
}

void FakeDataPlane::fail(const char* message) {
  simulator().spawn(rank.process, [this, message] { control->failed(control, message); });
}

DataPlaneCluster::DataPlaneCluster(int size, bool checks_calls) : Cluster(size) {
  static constexpr auto self = [](void* context) -> auto& {
    return *static_cast<FakeDataPlane*>(context);
  };
  for (const int index : all()) {
    Rank& rank = (*this)[index];
    const rankwise_data_plane hooks{
        .size = sizeof hooks,
        .checks_calls = checks_calls,
        .name = "fake",
        .context = &planes_.emplace_back(FakeDataPlane{*this, rank}),
        .attach = [](void* plane, rankwise_control* control) { self(plane).control = control; },
        .start = [](void* plane, uint32_t job) { self(plane).cluster.on_start(self(plane), job); },
        .receive = [](void*, int32_t, const void*, size_t) {},
        .halt = [](void* plane, const rankwise_failure*) { self(plane).halted_at = now(); },
        .abort = [](void* plane) { self(plane).cluster.on_abort(self(plane)); },
        .close =
            [](void* plane) {
              self(plane).closed_at = now();
              self(plane).control->closed(self(plane).control);
            },
        .release = [](void*) {},
        .progress =
            [](void* plane, int32_t) {
              while (self(plane).blocks_caller && self(plane).aborted_at == kNever)
                scheduler::sleep_for(1ms);
            },
        .needs = [](void* plane, int32_t) -> int32_t { return self(plane).needs_all; }};
    rank.run([&rank, hooks] { rank.engine->attach(kWorld, hooks); });
  }
  run_for(kPrompt);
}

DataPlaneCluster::~DataPlaneCluster() {
  for (const auto& [key, call] : calls_) {
    check(!call->has_succeeded() || !planes_[key.first].spoiled.contains(key.second),
          "a job that an abort spoiled is no success");
  }
  is_over_ = true;
  shut_down();
}

std::vector<const Outcome*> DataPlaneCluster::start_job(const Ranks& ranks, uint32_t job,
                                                        Duration timeout) {
  const auto calls = call(ranks, RANKWISE_ALL_REDUCE, {.job = job, .timeout = timeout});
  for (size_t i = 0; i < ranks.size(); i++) calls_[{ranks[i], job}] = calls[i];
  return calls;
}

void DataPlaneCluster::on_start(FakeDataPlane& plane, uint32_t job) {
  plane.started.insert(job);
  if (!std::ranges::all_of(planes_, [=](auto& each) { return each.started.contains(job); })) return;
  for (FakeDataPlane& each : planes_) {
    if (!each.is_stalled) each.finish(job);
  }
}

void DataPlaneCluster::on_abort(FakeDataPlane& plane) {
  check(plane.halted_at != kNever, "a data plane is halted before it is aborted");
  plane.aborted_at = now();
  for (FakeDataPlane& other : planes_) {
    if (is_over_ && &other != &plane) continue;
    check(!takes_results(other), "no rank aborts while another has not halted and holds a lease");
    for (const uint32_t job : other.started) {
      if (!other.finished.contains(job)) other.spoiled.insert(job);
      other.finish(job);
    }
  }
}

void DataPlaneCluster::expect_aborts(const Ranks& ranks, Duration earliest, Duration latest,
                                     Where where) {
  for (const int rank : ranks) {
    const FakeDataPlane& plane = planes_[rank];
    const std::string claim = "rank " + std::to_string(rank) + " aborts";
    check(simulator().run_until([&] { return plane.aborted_at != kNever; }, 60s), claim, where);
    check_between(plane.aborted_at - plane.halted_at, earliest, latest, claim, where);
  }
}

}  // namespace rankwise::simulation
