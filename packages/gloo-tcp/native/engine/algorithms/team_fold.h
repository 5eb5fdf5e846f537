// Receives the same range from every other member of a team, and folds it in the team's order.
#pragma once

#include <array>

#include "engine/algorithms/algorithms.h"

namespace rankwise {

class TeamFold {
 public:
  TeamFold(Channel& channel, const Reduction& reduction, std::span<const int> team, ConstBytes own,
           Form form)
      : reduction_(reduction),
        members_(team.size()),
        form_(form),
        bytes_(own.size()),
        own_rank_(channel.rank()) {
    const size_t stride = (own.size() + 63) / 64 * 64;
    scratch_ = channel.scratch(stride * (team.size() - 1));
    for (size_t i = 0, others = 0; i < team.size(); i++) {
      operands_[i] = {team[i] == own_rank_ ? own.data() : scratch_.data() + stride * others++,
                      team[i]};
    }
  }

  void receive(Batch& batch, uint32_t step) {
    for (const auto& [data, rank] : operands()) {
      if (rank != own_rank_) batch.receive(rank, {const_cast<std::byte*>(data), bytes_}, step);
    }
  }

  /// Once the batch has been awaited. The scratch memory is let go, while it is still in the cache.
  void finish(std::byte* out, Form form) {
    reduction_.fold(operands(), form_, out, form, bytes_ / reduction_.width(form_));
    scratch_ = {};
  }

 private:
  std::span<const Operand> operands() const { return {operands_.data(), members_}; }

  const Reduction& reduction_;
  size_t members_;
  Form form_;
  size_t bytes_;
  int own_rank_;
  Buffer scratch_;
  std::array<Operand, tuning::kTeamSize> operands_;
};

}  // namespace rankwise
