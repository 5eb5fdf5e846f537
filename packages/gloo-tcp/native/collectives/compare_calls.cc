// When a data plane moves a call's data, the engine runs a call with no data in its place. Its
// messages carry the real call's envelope, so a mismatch is found in the usual way.
#include "collectives/collectives.h"
#include "control/siphash.h"

namespace rankwise {
namespace {

/// Elements by peer, for a method whose lengths only the two ends of a block know.
std::vector<uint64_t> lengths_of(std::span<const View> views, Shape shape, int root, int ranks) {
  std::vector<uint64_t> lengths(ranks);
  if (shape == kOne) {
    lengths[root] = views[0].count;
  } else if (!views.empty()) {
    for (int peer = 0; peer < ranks; peer++) lengths[peer] = Blocks(views, ranks).count(peer);
  }
  return lengths;
}

uint64_t hash_of_block(uint64_t from, uint64_t to, uint64_t length) {
  return siphash({from, to}, bytes_of(length));
}

// Each block's hash is added by its sender and subtracted by its receiver, so one small allReduce
// shows whether all lengths fit. Only if they do not are they sent, to find the pair that differs.
Task compare_collective(Context& context, std::vector<uint64_t> sent,
                        std::vector<uint64_t> expected) {
  const int rank = context.rank(), ranks = context.size();
  uint64_t checksum = 0;
  for (size_t peer = 0; peer < sent.size(); peer++)
    checksum += hash_of_block(rank, peer, sent[peer]) - hash_of_block(peer, rank, expected[peer]);
  co_await all_reduce(context, {DType::kUint64, ReduceOp::kSum, ranks},
                      writable_bytes_of(checksum));
  if (checksum == 0 || sent.empty()) co_return;

  std::vector<uint64_t> theirs = expected;
  Batch batch(context);
  for_each_after(rank, ranks, [&](int peer) {
    batch.send(peer, bytes_of(sent[peer]));
    batch.receive(peer, writable_bytes_of(theirs[peer]));
  });
  co_await batch;
  for (int peer = 0; peer < ranks; peer++) {
    if (theirs[peer] != expected[peer]) context.report_lengths(peer, expected[peer], theirs[peer]);
  }
  // Some rank has reported it, and the group's failure ends this task.
  co_await std::suspend_always();
}

}  // namespace

[[gnu::noinline]] Task compare_calls(Context& context, const Arguments& arguments) {
  Call& call = arguments.call;
  const MethodRow& row = kMethods[call.method];
  if (row.traits & kTransfers) {
    for (const View& view : call.views()) context.last_batch().post_header(view);
    return {};
  }
  if ((row.traits & kInternal) || !context.checks_jobs()) return {};
  if (!(row.traits & kPairwiseLengths)) return compare_collective(context, {}, {});
  return compare_collective(
      context, lengths_of(call.inputs(), row.inputs, arguments.root(), arguments.ranks),
      lengths_of(call.outputs(), row.outputs, arguments.root(), arguments.ranks));
}

}  // namespace rankwise
