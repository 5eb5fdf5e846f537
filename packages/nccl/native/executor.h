// A thread that launches jobs on a set of comms, watches them, and reports their ends.
#pragma once

#include <rankwise.h>

#include <functional>
#include <list>
#include <map>

#include "comm.h"
#include "job.h"

namespace rankwise {

class Executor {
 public:
  using SetupOf = std::function<Comm::Setup(int commId)>;

  // Jobs keep their order on each communicator. With `inOrder`, they also keep it in all else.
  Executor(Device& device, bool inOrder, SetupOf setupOf)
      : device_(device), inOrder_(inOrder), setupOf_(std::move(setupOf)) {}

  // These two open the communicators that they name, and do nothing after `stop`.
  void submit(std::shared_ptr<Job> job);
  void receive(const Bootstrap::Message& message);

  // Aborts the comms, and reports each job once nothing can touch its buffers.
  void stop();
  // After `stop`, waits until all is freed.
  void join();

  // Where it reports. It must be set before all else.
  rankwise_control* control = nullptr;

 private:
  // With the mutex held.
  Comm& comm(int id);

  void run();
  void collect();
  bool advance();
  bool tryLaunch(Job& job, bool hostIsStale);
  bool poll(Job& job);
  void report(Job& job);
  void tearDown();

  Device& device_;
  const bool inOrder_;
  const SetupOf setupOf_;
  Doorbell bell_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::list<std::shared_ptr<Job>> inbox_;
  std::map<int, Comm> comms_;
  std::thread thread_;

  // The thread's own.
  std::list<std::shared_ptr<Job>> jobs_;
  std::optional<Stream> localStream_;
  // In this pass over the jobs, the comms on which an earlier one is not launched, or not finished.
  std::vector<int> held_, running_;
  bool launching_ = false;
};

}  // namespace rankwise
