// A transport over UCX, and so over InfiniBand or RoCE.
//
// The stream travels as tagged messages between slots that are registered once, with several in
// flight, so that copying overlaps the wire. UCX never sees a caller's memory, which a failed call
// must be able to let go at once. Each message's tag is one more than the last, so a message that
// is lost, late or from an earlier endpoint can stall the stream, but never corrupt it.
#pragma once

#include "transport/network_transport.h"
#include "transport/ucx/worker.h"

namespace rankwise {

class UcxTransport final : public NetworkTransport {
 public:
  /// Both ends give the same `first_tag`, a random one. Throws if UCX has no route.
  UcxTransport(ucx::Worker& worker, ConstBytes peer_address, uint64_t first_tag,
               StreamPosition position);
  ~UcxTransport() override;

  Medium medium() const override { return Medium::kUcx; }
  size_t write(ConstBytes head, ConstBytes body) override;
  size_t read(Bytes into) override;
  uint64_t mark() const override { return sent_ == next_send_ ? 0 : position_.written; }
  bool has_sent(uint64_t mark) override;

  /// The engine polls and watches the worker, once for all of its transports.
  bool cheap_to_poll() const override { return true; }
  bool watch(Poller&, bool) override { return false; }

  bool limits_back_off() const override { return false; }

 private:
  static size_t index(uint64_t tag) { return tag % tuning::kUcxSlots; }

  bool has_failed() const override { return has_failed_; }
  ucx::ucp_request_param_t params_for_slot() const;
  void collect_sends();
  void post_receive(uint64_t tag);
  bool take_message();

  ucx::Worker& worker_;
  const ucx::Library& ucx_;
  ucx::Buffers& buffers_;
  ucx::ucp_ep_h endpoint_ = nullptr;
  bool has_failed_ = false;

  /// The tags from `sent_` up to `next_send_` are in flight, and start at these positions.
  uint64_t sent_, next_send_;
  std::array<uint64_t, tuning::kUcxSlots> starts_{};

  uint64_t next_receive_;
  ConstBytes unread_;  ///< Of the message before `next_receive_`.
};

}  // namespace rankwise
