// All the messages to and from one peer, of every group, over one transport.
//
// These are MPI's eager and rendezvous protocols. A small message is sent at once, against credit
// that bounds what the receiver must buffer. Any other is offered, and moves only when its receive
// is posted, so it never blocks the stream.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

#include "link/framing.h"
#include "link/route_chooser.h"

namespace rankwise {

class Link;

class LinkListener {
 public:
  /// Gives the message's destination. With null, an eager one is dropped and an offer waits.
  virtual Transfer* on_message(Link& link, const Announcement& message) = 0;
  virtual void on_leave(Link& link, GroupId group, uint64_t collectives, uint64_t last_job) = 0;
  virtual void on_delivered(Link& link, GroupId group, bool received) = 0;
  /// Wakes the peer's background thread, so that it reads this link.
  virtual void wake(Link& link) = 0;

 protected:
  ~LinkListener() = default;
};

class Link {
 public:
  Link(int peer, LinkListener& listener) : peer_(peer), listener_(listener) {}

  int peer() const { return peer_; }
  /// Whatever is sent before there is a transport waits for one.
  void attach(std::unique_ptr<Transport> transport) {
    transport_ = std::move(transport);
    rings_ = transport_ ? transport_->rings() : nullptr;
    if (transport_) medium_ = transport_->medium();
  }
  /// The medium is still known after the peer has gone.
  Medium medium() const { return medium_; }
  Transport* transport() const { return transport_.get(); }
  bool malformed() const { return malformed_; }
  bool backlogged() const { return writer_.busy() || !queue_.empty() || !streams_.empty(); }
  /// Whether the peer's engine must read this link even though its program may make no call.
  bool take_wake_need() { return std::exchange(needs_wake_, false) || backlogged(); }

  /// Writes a small message straight into the ring. False if it has to go by `send`.
  bool try_send(const Message& message);
  /// Takes the message straight from the ring, if it is the next frame there and is all in.
  bool try_receive(const Message& message);

  /// Spins until the ring has something, for about as long as a message takes between two cores.
  void poll_briefly();

  void send(Transfer& transfer);
  void fetch(const Offer& offer, Transfer& transfer);
  void notify(FrameType type, GroupId group, uint64_t value, uint64_t count = 0);
  /// Drops the group's transfers without finishing them, and never touches their memory again.
  void forget(GroupId group);
  /// Starts a new stream, since part of the old one was lost. The groups that use it must have
  /// halted.
  void restart();

  /// A message that is held for its receive delays the return of its credit.
  bool has_room(size_t size) const { return held_ + cost(size) <= tuning::kEagerCredit; }
  void hold(size_t size) { held_ += cost(size); }
  void release(size_t size);

  /// Does a bounded amount of work, and reads at most one frame, so that the task that it resumes
  /// can post a receive before the next is read. Returns whether anything moved.
  bool progress();
  /// The same, but it only reads.
  bool drain() { return transport_ && !malformed_ && read_frame(); }

  /// How many transfers with this peer are unfinished.
  int awaited = 0;
  uint64_t messages_sent = 0, offers_sent = 0, offers_pulled = 0, offers_streamed = 0;

 private:
  struct Queued {
    FrameHeader header;
    Transfer* transfer;
  };
  struct OfferedTransfer {
    Offer offer;
    Transfer* transfer;
    Time since{};  ///< When its receiver began to fetch it.
  };

  struct Written {
    Transfer* transfer;
    uint64_t mark;
  };

  static size_t cost(size_t size) { return size + tuning::kMessageOverhead; }

  bool flush();
  void finish_once_sent(Transfer& transfer);
  bool finish_sent();
  bool begin_next_frame();
  void begin_message(Transfer& transfer);
  std::string_view text_to_send(const Label& label);
  void begin_chunk();
  bool read_frame();
  Transfer* announce(const FrameHead& head, size_t size, const Offer* offer);
  void on_head(const FrameHead& head);
  void on_chunk_head(const FrameHeader& header);
  void on_answer(const FrameHeader& header);
  void on_end(const FrameHeader& header);
  void accept(const OfferedTransfer& fetch);
  bool pull_chunk();
  bool has_credit(size_t size);
  void collect_credit();
  void return_credit() {
    if (credit_owed_ >= held_ + tuning::kCreditBatch) send_credit();
  }
  void send_credit();
  void wake_if_asked();

  const int peer_;
  LinkListener& listener_;
  std::unique_ptr<Transport> transport_;
  Rings* rings_ = nullptr;
  Medium medium_ = Medium::kNone;
  bool malformed_ = false;
  bool needs_wake_ = false;

  FrameWriter writer_;
  Transfer* writing_ = nullptr;
  std::deque<Queued> queue_;
  std::deque<Written> written_;  ///< Whole, but the transport has yet to send them.
  std::unordered_map<uint64_t, Transfer*> offered_;
  std::deque<OfferedTransfer> streams_;
  size_t credit_spent_ = 0;

  FrameReader reader_;
  std::unordered_map<uint64_t, OfferedTransfer> accepted_;
  std::deque<OfferedTransfer> pulls_;
  RouteChooser routes_;
  size_t credit_owed_ = 0, held_ = 0;

  std::array<uint64_t, Label::kSlots> labels_sent_{};  ///< The hash in each of the peer's slots.
  std::array<Label, Label::kSlots> labels_received_;
};

}  // namespace rankwise
