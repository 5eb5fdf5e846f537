// One rank's part in a random call: its tensors, and what they must hold afterwards.
#pragma once

#include <list>

#include "engine/group/operation.h"
#include "scenarios.h"

namespace rankwise::test {

/// What all ranks agree on.
struct Recipe {
  Recipe(Dice& dice, int size)
      : method(dice.pick({Method::kAllReduce, Method::kAllReduce, Method::kAllReduceCoalesced,
                          Method::kReduce, Method::kBroadcast, Method::kAllGatherSingle,
                          Method::kGather, Method::kScatter, Method::kReduceScatterSingle,
                          Method::kAllToAllSingle, Method::kBarrier, Method::kBatchSendRecv})),
        op(dice.pick({ReduceOp::kSum, ReduceOp::kAvg})),
        // From one cell of a ring to several chunks.
        count(dice.one_in(12) ? 600'001 / size
                              : dice.pick<size_t>({0, 1, 2, 3, 255, 1025, 8192, 70'001})),
        root(static_cast<int>(dice.below(size))),
        label(dice.one_in(5) ? 1 + dice.below(100) : 0, 'x'),
        salt(static_cast<int32_t>(dice.below(1000))) {}

  Method method;
  ReduceOp op;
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
    Call& call = operation.call;
    call.method = recipe.method;
    call.dtype = DType::kInt32;
    call.op = recipe.op;
    call.root = recipe.root;
    call.label = recipe.label;
    add_tensors(call, rank);
  }

  void verify() const {
    for (const Tensor& tensor : tensors_) {
      bool right = true;
      const int32_t* element = tensor.elements.data();
      for (const Block& block : tensor.after) {
        const Line line = line_of(block);
        for (size_t i = 0; i < recipe_.count; i++, element += stride_) right &= *element == line[i];
      }
      if (!right) check(false, "right data from " + describe({operation.envelope, recipe_.label}));
    }
  }

  Operation operation;

 private:
  static constexpr int kAll = -1, kNobody = -2;

  /// What `from` has for `to`. From `kAll`, the reduction of that.
  struct Block {
    int from, to = 0;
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
    Line sum{0, size_, recipe_.op == ReduceOp::kAvg ? size_ : 1};
    for (int from = 0; from < size_; from++) sum.start += line_of({from, block.to}).start;
    return sum;
  }

  View tensor(const Layout& before, const Layout& after) {
    const size_t count = before.size() * recipe_.count;
    Tensor& made = tensors_.emplace_back(Tensor{std::vector<int32_t>(count * stride_), after});
    int32_t* element = made.elements.data();
    for (const Block& block : before) {
      const Line line = line_of(block);
      for (size_t i = 0; i < recipe_.count; i++, element += stride_) *element = line[i];
    }
    View view{reinterpret_cast<std::byte*>(made.elements.data()), count, DType::kInt32, {}};
    if (stride_ > 1 && count > 0) view.axes = {{count, stride_}};
    return view;
  }
  View input(const Layout& blocks) { return tensor(blocks, blocks); }
  View output(const Layout& blocks) { return tensor(Layout(blocks.size(), {kNobody}), blocks); }

  void add_tensors(Call& call, int rank) {
    const int root = recipe_.root;
    const Layout own{{rank}}, reduced{{kAll}};
    Layout from_each, to_each, addressed;
    for (int peer = 0; peer < size_; peer++) {
      from_each.push_back({peer});
      to_each.push_back({rank, peer});
      addressed.push_back({peer, rank});
    }
    switch (call.method) {
      case Method::kAllReduceCoalesced:
        call.inputs.push_back(tensor({{rank, 1}}, {{kAll, 1}}));
        [[fallthrough]];
      case Method::kAllReduce:
        return call.inputs.push_back(tensor(own, reduced));
      case Method::kReduce:
        call.inputs = {tensor(own, rank == root ? reduced : own)};
        if (rank == root) call.outputs = call.inputs;
        return;
      case Method::kBroadcast:
        return rank == root ? call.inputs.push_back(input(own))
                            : call.outputs.push_back(output({{root}}));
      case Method::kAllGatherSingle:
      case Method::kGather:
        if (call.method != Method::kGather || rank == root) call.outputs = {output(from_each)};
        return call.inputs.push_back(input(own));
      case Method::kScatter:
        if (rank == root) call.inputs = {input(to_each)};
        return call.outputs.push_back(output({{root, rank}}));
      case Method::kReduceScatterSingle:
      case Method::kAllToAllSingle:
        call.inputs = {input(to_each)};
        return call.outputs.push_back(
            output(call.method == Method::kAllToAllSingle ? addressed : Layout{{kAll, rank}}));
      case Method::kBatchSendRecv: {
        // Round a ring, in steps of `root`: with 0, each rank sends to itself.
        const int from = (rank + size_ - root) % size_;
        call.parcels = {{true, (rank + root) % size_, 0, input(own), {}},
                        {false, from, 0, output({{from}}), {}}};
        return;
      }
      default:
        return;
    }
  }

  const Recipe recipe_;
  const int size_;
  const ptrdiff_t stride_;
  std::list<Tensor> tensors_;
};

}  // namespace rankwise::test
