// Receives the same range from every other member of a team, and folds it in the team's order.
#pragma once

#include <array>

#include "engine/algorithms/algorithms.h"

namespace rankwise {

class TeamFold final : Absorber {
 public:
  TeamFold(Channel& channel, const Reduction& reduction, std::span<const int> team, ConstBytes own,
           Form from, std::byte* out, Form to)
      : reduction_(reduction),
        members_(team.size()),
        bytes_(own.size()),
        own_rank_(channel.rank()),
        from_(from),
        to_(to),
        out_(out) {
    const size_t stride = (own.size() + 63) / 64 * 64;
    scratch_ = channel.scratch(stride * (team.size() - 1));
    for (size_t i = 0, others = 0; i < team.size(); i++) {
      operands_[i] = {team[i] == own_rank_ ? own.data() : scratch_.data() + stride * others++,
                      team[i]};
    }
  }

  /// The result may be written from now on, unless `hold_back` is set: then only `finish` does.
  void receive(Batch& batch, uint32_t step, bool hold_back = false) {
    const bool in_place = !hold_back && members_ == 2 && from_ == Form::kStored &&
                          bytes_ >= tuning::kFoldInPlaceBytes;
    for (const auto& [data, rank] : operands()) {
      if (rank == own_rank_) continue;
      batch.receive(rank, {const_cast<std::byte*>(data), bytes_}, step, in_place ? this : nullptr);
    }
  }

  /// Once the batch has been awaited. The scratch memory is let go, while it is still in the cache.
  void finish() {
    if (!absorbed_) reduction_.fold(operands(), from_, out_, to_, bytes_ / reduction_.width(from_));
    scratch_ = {};
  }

 private:
  std::span<const Operand> operands() const { return {operands_.data(), members_}; }

  void absorb(size_t offset, ConstBytes run) override {
    std::array pair{operands_[0], operands_[1]};
    for (auto& [data, rank] : pair) data = rank == own_rank_ ? data + offset : run.data();
    const size_t width = reduction_.width(from_);
    reduction_.fold(pair, from_, out_ + offset / width * reduction_.width(to_), to_,
                    run.size() / width);
    absorbed_ = true;
  }

  const Reduction& reduction_;
  size_t members_, bytes_;
  int own_rank_;
  Form from_, to_;
  std::byte* out_;
  bool absorbed_ = false;
  Buffer scratch_;
  std::array<Operand, tuning::kTeamSize> operands_;
};

}  // namespace rankwise
