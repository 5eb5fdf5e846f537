// Parts of jobs as one launch. Their NCCL calls form one NCCL group.
#pragma once

#include "comm.h"

namespace rankwise {

class JobLaunch : public Launch {
 public:
  // `comm` is null if they have no NCCL call.
  JobLaunch(Owner& owner, std::shared_ptr<Stream> stream, Comm* comm, std::vector<JobPart> parts);

  // It is to wait for what the job's tensors and stream have pending.
  static void orderAfterInputs(const std::shared_ptr<JobLaunch>& launch, Job& job);

  bool isHeld() const override { return comm_ && !comm_->isReady(); }
  bool mayBlock() const override;
  void begin() override;
  bool stage(bool mayWait) override;
  void enqueue(CUstream stream) override;
  bool poll(bool isReached) override;
  void retire(bool hasSucceeded) override;

  // Called with the scheduler's lock held, once all results are in place.
  std::function<void(std::span<const JobPart>)> onSuccess;

 protected:
  Comm* const comm_;
  std::vector<JobPart> parts_;

 private:
  void callNccl(CUstream stream);

  unsigned polls_ = 0;
  size_t scratchBytes_ = 0, pinnedBytes_ = 0;
  std::shared_ptr<Memory> scratch_, pinned_;
};

}  // namespace rankwise
