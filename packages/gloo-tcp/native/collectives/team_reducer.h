// Receives the same range from every other member of a team, and reduces it in the team's order.
#pragma once

#include <array>

#include "collectives/collectives.h"

namespace rankwise {

class TeamReducer final : Reducer {
 public:
  /// `team` must outlive it.
  TeamReducer(Context& context, const Reduction& reduction, std::span<const int> team,
              ConstBytes own, Form from, std::byte* out, Form to)
      : context_(context),
        reduction_(reduction),
        team_(team),
        own_(own),
        out_(out),
        from_(from),
        to_(to),
        scratch_(context.scratch(stride() * (team.size() - 1))) {}

  /// The result may be written from now on, unless `defer_output` is set: then only `finish` does.
  void receive(Batch& batch, uint32_t step, bool defer_output = false) {
    const bool in_place = !defer_output && team_.size() == 2 && from_ == Form::kStored;
    std::byte* room = scratch_.data();
    for (const int rank : team_) {
      if (rank == context_.rank()) continue;
      context_.expect(rank);
      batch.receive(rank, {room, own_.size()}, step, in_place ? this : nullptr);
      room += stride();
    }
  }

  /// Call it once the batch has been awaited. It frees the scratch memory at once, so that the next
  /// segment reuses it while it is cached.
  void finish() {
    if (!reduced_in_ring_) reduce_scratch();
    scratch_ = {};
  }

 private:
  size_t stride() const { return (own_.size() + 63) / 64 * 64; }

  void reduce_scratch() const {
    std::array<Operand, tuning::kTeamSize> operands;
    for (size_t i = 0, others = 0; i < team_.size(); i++) {
      const bool is_own = team_[i] == context_.rank();
      operands[i] = {is_own ? own_.data() : scratch_.data() + stride() * others++, team_[i]};
    }
    reduction_.reduce({operands.data(), team_.size()}, from_, out_, to_,
                      own_.size() / reduction_.width(from_));
  }

  void reduce(size_t offset, ConstBytes run) override {
    std::array pair{Operand{run.data(), team_[0]}, Operand{run.data(), team_[1]}};
    pair[team_[1] == context_.rank()].data = own_.data() + offset;
    const int shift = std::countr_zero(reduction_.width(from_));
    reduction_.reduce(pair, from_, out_ + (offset >> shift) * reduction_.width(to_), to_,
                      run.size() >> shift);
    reduced_in_ring_ = true;
  }

  Context& context_;
  const Reduction& reduction_;
  std::span<const int> team_;
  ConstBytes own_;
  std::byte* out_;
  Form from_, to_;
  bool reduced_in_ring_ = false;
  Buffer scratch_;
};

}  // namespace rankwise
