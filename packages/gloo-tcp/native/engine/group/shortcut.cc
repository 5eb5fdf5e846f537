// The quick way through a small call on one host: write its messages straight into the rings, and
// use the answers where they lie. That takes a fifth of the instructions of an algorithm's task.
//
// Nothing is consumed, and no tensor is written, until every answer is in and has exactly the
// expected header. So on anything unusual, a mismatch included, the call simply goes on as any
// other, and a peer cannot tell which way it took.
#include "engine/algorithms/round.h"
#include "engine/group/group.h"
#include "engine/kernels/reduction.h"

namespace rankwise {
namespace {

/// Repeats an attempt while there is hope, and nobody else wants the baton.
bool persist(Patience& patience, const Baton& baton, auto attempt) {
  Attempt outcome;
  while ((outcome = attempt()) == Attempt::kNotYet && !baton.wanted() && patience.wait()) continue;
  return outcome == Attempt::kDone;
}

}  // namespace

bool Group::try_shortcut(Operation& operation, Patience& patience, const Baton& baton) {
  const Call& call = operation.call;
  const int size = static_cast<int>(members_.size());
  if (halted_ || departures_.count() > 0 || !mailbox_.empty() || !call.label.empty()) return false;
  const bool transfer = call.method == Method::kSend || call.method == Method::kRecv;
  if (!transfer && (size > tuning::kTeamSize || topology_->spans_hosts())) return false;
  const std::optional<Round> round =
      transfer ? transfer_as_round(call.parcels[0], rank_) : collective_as_round(call, rank_, size);
  if (!round || round->block_bytes > tuning::kShortcutBytes) return false;

  const auto& [bytes, to, from, folds] = *round;
  const auto link = [this](int rank) -> Link& {
    return runtime_.network.peer(members_[rank]).link;
  };
  FrameHeader header{operation.envelope, id_, static_cast<uint32_t>(bytes)};
  if (transfer) header.envelope.method = Method::kSend;

  for (int left = to.end - to.first, peer = rank_; left > 0; left--) {
    peer = to.includes(peer + 1) ? peer + 1 : to.first;
    if (peer == rank_) continue;
    const ConstBytes block(to.block(peer), bytes);
    if (!persist(patience, baton, [&] { return link(peer).send_whole(header, block); }))
      return false;
    operation.channel.sent_ahead++;
  }

  std::array<Operand, tuning::kTeamSize> storage;
  const std::span blocks(storage.data(), from.end - from.first);
  for (int peer = from.first; Operand & block : blocks) {
    block.rank = peer++;
    if (block.rank == rank_) {
      block.data = to.block(rank_);
    } else if (!persist(patience, baton,
                        [&] { return link(block.rank).peek_whole(header, block.data); })) {
      return false;
    }
  }

  if (folds && bytes > 0) {
    Reduction(call.dtype, call.op, size)
        .fold(blocks, Form::kStored, from.data, Form::kStored, bytes / width_of(call.dtype));
  }
  for (const auto& [data, peer] : blocks) {
    if (!folds && data != from.block(peer)) copy_bytes(from.block(peer), {data, bytes});
    if (peer != rank_) link(peer).drop_peeked(bytes);
  }
  history_.record(operation.envelope, {});
  last_submitted_ = std::max(last_submitted_, call.sequence);
  return true;
}

}  // namespace rankwise
