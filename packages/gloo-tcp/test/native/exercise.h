// One rank's part in a random call: its tensors, and what they must hold afterwards.
#pragma once

#include <list>

#include "engine/ops.h"
#include "record.h"
#include "scenarios.h"

namespace rankwise::test {

/// What all ranks agree on.
struct Recipe {
  Recipe(Dice& dice, int size)
      : method(dice.pick({Method::kAllReduce, Method::kAllReduce, Method::kAllReduceCoalesced,
                          Method::kReduce, Method::kBroadcast, Method::kAllGatherSingle,
                          Method::kGather, Method::kScatter, Method::kReduceScatterSingle,
                          Method::kAllToAllSingle, Method::kBarrier, Method::kBatchSendRecv,
                          Method::kScan, Method::kScanExclusive, Method::kAllReduceWithIndex,
                          Method::kAllGatherVarying, Method::kAllToAllVarying})),
        takes_other_op(dice.one_in(2)),
        // From one cell of a ring to several chunks.
        count(dice.one_in(12) ? 600'001 / size
                              : dice.pick<size_t>({0, 1, 2, 3, 255, 1025, 8192, 70'001})),
        root(static_cast<int>(dice.below(size))),
        label(dice.one_in(5) ? 1 + dice.below(100) : 0, 'x'),
        salt(static_cast<int32_t>(dice.below(1000))) {}

  ReduceOp op() const {
    if (has(method, kIndexed)) return takes_other_op ? ReduceOp::kMax : ReduceOp::kMin;
    const bool can_average = has(method, kReduces) && method != Method::kScanExclusive;
    return takes_other_op && can_average ? ReduceOp::kAvg : ReduceOp::kSum;
  }

  Method method;
  bool takes_other_op;
  size_t count;  ///< Of each block.
  int root;
  std::string label;
  int32_t salt;
};

/// Each tensor is an allocation of its own, so that a step past it, or a late one, is reported.
class Exercise {
 public:
  Exercise(const Recipe& recipe, int rank, int size, bool strided)
      : recipe_(recipe), size_(size), stride_(strided ? 2 : 1) {
    add_tensors(rank);
  }

  Record record() const {
    rankwise_call call{};
    call.method = static_cast<uint8_t>(recipe_.method);
    call.dtype = RANKWISE_INT32;
    call.op = static_cast<uint8_t>(recipe_.op());
    if (has(recipe_.method, kRooted)) call.root = recipe_.root;
    for (const rankwise_view& view : views_) call.input_count += view.access & RANKWISE_READ;
    return Record(call, views_);
  }

  /// Before the request is released, since that holds the arrays that the engine has allocated.
  void verify() const {
    for (const Tensor& tensor : tensors_) verify(tensor.elements.data(), stride_, tensor.after);
    for (size_t peer = 0; peer < allocated_.size(); peer++) {
      const rankwise_view& view = reinterpret_cast<const rankwise_view*>(request->call + 1)[peer];
      check(view.count == allocated_[peer].size() * recipe_.count,
            "an array has its sender's length");
      verify(static_cast<const int32_t*>(view.data), 1, allocated_[peer]);
    }
  }

  rankwise_request* request = nullptr;

 private:
  static constexpr uint8_t kBoth = RANKWISE_READ | RANKWISE_WRITTEN;
  static constexpr int kAll = -1, kNobody = -2;

  /// What `from` has for `to`. From `kAll`, the reduction of that, without the last ranks'.
  struct Block {
    int from, to = 0, ranks_left_out = 0;
  };
  using Layout = std::vector<Block>;
  struct Tensor {
    std::vector<int32_t> elements;
    Layout after;
  };
  struct Line {
    int32_t start, slope, divisor = 1;
    int32_t operator[](size_t i) const {
      return (start + slope * static_cast<int32_t>(i)) / divisor;
    }
  };

  Line line_of(Block block) const {
    if (block.from != kAll) return {recipe_.salt + 1009 * block.from + 101 * block.to, 1};
    const int ranks = size_ - block.ranks_left_out;
    Line sum{0, ranks, recipe_.op() == ReduceOp::kAvg ? ranks : 1};
    for (int from = 0; from < ranks; from++) sum.start += line_of({from, block.to}).start;
    return sum;
  }

  void verify(const int32_t* element, ptrdiff_t stride, const Layout& blocks) const {
    bool right = true;
    for (const Block& block : blocks) {
      const Line line = line_of(block);
      for (size_t i = 0; i < recipe_.count; i++, element += stride) right &= *element == line[i];
    }
    if (!right)
      check(false,
            "right data from " + std::string(kMethods[static_cast<size_t>(recipe_.method)].name));
  }

  ViewAndLayout tensor(const Layout& before, const Layout& after, uint8_t access = kBoth) {
    const size_t count = before.size() * recipe_.count;
    Tensor& made = tensors_.emplace_back(Tensor{std::vector<int32_t>(count * stride_), after});
    int32_t* element = made.elements.data();
    for (const Block& block : before) {
      const Line line = line_of(block);
      for (size_t i = 0; i < recipe_.count; i++, element += stride_) *element = line[i];
    }
    ViewAndLayout view{};
    view.data = made.elements.data();
    view.count = count;
    view.dtype = RANKWISE_INT32;
    view.access = access;
    if (stride_ > 1 && count > 0) view.axes = {{count, stride_}};
    return view;
  }
  ViewAndLayout input(const Layout& blocks) { return tensor(blocks, blocks, RANKWISE_READ); }
  ViewAndLayout output(const Layout& blocks) {
    return tensor(Layout(blocks.size(), {kNobody}), blocks, RANKWISE_WRITTEN);
  }

  /// The receives come first, by peer. An array has up to two blocks, depending on its two ends.
  void add_varying(int rank) {
    const auto sent = [this](int from, int to) {
      const int addressee = recipe_.method == Method::kAllToAllVarying ? to : 0;
      return Layout((from + addressee) % 3, {from, addressee});
    };
    for (int peer = 0; peer < size_; peer++) {
      allocated_.push_back(sent(peer, rank));
      views_.emplace_back(output({})).peer = peer;
    }
    for (int peer = 0; peer < size_; peer++)
      views_.emplace_back(input(sent(rank, peer))).peer = peer;
  }

  void add_tensors(int rank) {
    const int root = recipe_.root;
    const Layout own{{rank}}, reduced{{kAll}};
    Layout from_each, to_each, addressed;
    for (int peer = 0; peer < size_; peer++) {
      from_each.push_back({peer});
      to_each.push_back({rank, peer});
      addressed.push_back({peer, rank});
    }
    switch (recipe_.method) {
      case Method::kAllReduceCoalesced:
        views_.push_back(tensor({{rank, 1}}, {{kAll, 1}}));
        [[fallthrough]];
      case Method::kAllReduce:
        return views_.push_back(tensor(own, reduced));
      case Method::kReduce:
        return views_.push_back(rank == root ? tensor(own, reduced) : input(own));
      case Method::kBroadcast:
        return views_.push_back(rank == root ? input(own) : output({{root}}));
      case Method::kAllGatherSingle:
      case Method::kGather:
        views_.push_back(input(own));
        if (recipe_.method != Method::kGather || rank == root) views_.push_back(output(from_each));
        return;
      case Method::kScatter:
        if (rank == root) views_.push_back(input(to_each));
        return views_.push_back(output({{root, rank}}));
      case Method::kReduceScatterSingle:
      case Method::kAllToAllSingle:
        views_.push_back(input(to_each));
        return views_.push_back(
            output(recipe_.method == Method::kAllToAllSingle ? addressed : Layout{{kAll, rank}}));
      case Method::kBatchSendRecv: {
        // Round a ring, in steps of `root`: with 0, each rank sends to itself.
        const int from = (rank + size_ - root) % size_;
        views_ = {input(own), output({{from}})};
        views_[0].peer = (rank + root) % size_;
        views_[1].peer = from;
        return;
      }
      case Method::kScan:
        return views_.push_back(tensor(own, {{kAll, 0, size_ - rank - 1}}));
      case Method::kScanExclusive:
        return views_.push_back(tensor(own, {{kAll, 0, size_ - rank}}));
      case Method::kAllReduceWithIndex: {
        // Values and indices both rise with the rank, but the ranks from `root` on tie.
        const int winner = recipe_.op() == ReduceOp::kMax ? root : 0;
        views_ = {tensor({{std::min(rank, root)}}, {{winner}}), tensor({{rank, 1}}, {{winner, 1}})};
        return;
      }
      case Method::kAllGatherVarying:
      case Method::kAllToAllVarying:
        return add_varying(rank);
      default:
        return;
    }
  }

  const Recipe recipe_;
  const int size_;
  const ptrdiff_t stride_;
  std::list<Tensor> tensors_;
  std::vector<Layout> allocated_;  ///< What the engine is to allocate, by sender.
  std::vector<ViewAndLayout> views_;
};

}  // namespace rankwise::test
