// A transport between two ranks of one host: a ring each way, and single-copy reads.
#pragma once

#include <memory>

#include "system/platform.h"
#include "transport/ring.h"
#include "transport/transport.h"

namespace rankwise {

class ShmTransport final : public Transport {
 public:
  /// Both ends must give the same `ring_bytes`.
  static size_t segment_bytes(size_t ring_bytes);

  static std::unique_ptr<ShmTransport> create(const platform::SharedFile& file, size_t ring_bytes);
  static std::unique_ptr<ShmTransport> attach(const platform::SharedFileName& name,
                                              size_t ring_bytes);
  /// Reads what it writes, for a rank's messages to itself.
  static std::unique_ptr<ShmTransport> loopback();

  ShmTransport(int fd, size_t ring_bytes, int own_side, int other_side);
  ~ShmTransport() override;

  Medium medium() const override { return Medium::kSharedMemory; }
  size_t write(ConstBytes head, ConstBytes body) override { return rings_.out.write(head, body); }
  size_t read(Bytes into) override {
    return rings_.in.read(into.size(), [&](ConstBytes run) { pour(run, into); });
  }
  Rings* rings() override { return &rings_; }
  bool cheap_to_poll() const override { return true; }

  bool watch(Poller& poller, bool also_writable) override;
  void unwatch() override;
  bool shares_core(int core, Time now) override;

  uint64_t exposure_epoch() const override;
  void end_exposure() override;
  bool pull(uint64_t address, uint64_t epoch, Bytes into) override;

 private:
  struct Side;
  struct Segment;

  size_t ring_bytes_;
  Segment* segment_;
  Side &own_, &other_;
  Rings rings_;
  bool can_pull_ = true;
};

}  // namespace rankwise
