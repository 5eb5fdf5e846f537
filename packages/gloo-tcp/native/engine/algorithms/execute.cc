// From a call to its algorithm.
#include "engine/algorithms/staging.h"

namespace rankwise {
namespace {

Task run_algorithm(Channel& channel, const Arguments& arguments) {
  static constexpr Task (*kAlgorithms[])(Channel&, const Arguments&) = {
#define RANKWISE_METHOD(enumerator, name, algorithm, traits) algorithm,
#include "ops.def"
  };
  return kAlgorithms[static_cast<size_t>(arguments.call.envelope.method)](channel, arguments);
}

/// Only a rank that folds another's elements can scale them without rounding twice, so it needs its
/// factor.
Task share_factors(Channel& channel, std::vector<double>& factors, double own) {
  factors.resize(channel.size());
  const View all{.data = reinterpret_cast<std::byte*>(factors.data()),
                 .count = factors.size(),
                 .dtype = DType::kFloat64};
  co_await all_gather(channel, Blocks({&all, 1}, channel.size()), bytes_of(own));
  co_await channel.last_batch();
}

/// For a call that has work to do around its algorithm.
[[gnu::noinline]] Task prepare_and_run(Channel& channel, Call& call, bool pause_first) {
  const bool point_to_point = call.envelope.sequence == 0;
  Staging staging(channel, call.views());
  std::vector<double> factors;
  try {
    if (point_to_point) channel.hold_back_later_calls(true);
    co_await channel.pause(pause_first);
    co_await staging.load();
    if (point_to_point) channel.hold_back_later_calls(false);
    if (call.envelope.op == ReduceOp::kPremulSum)
      co_await share_factors(channel, factors, call.factor);
    const Arguments arguments{call, channel.size(), factors.empty() ? nullptr : factors.data()};
    co_await run_algorithm(channel, arguments);
    co_await channel.last_batch();
    co_await staging.store();
  } catch (const std::exception&) {
    // Here, because the last batch has to let go of the staged memory before that is freed.
    abandon(channel);
  }
}

}  // namespace

Task no_messages(Channel&, const Arguments&) { return {}; }

Task execute(Channel& channel, Call& call) {
  bool strided = false;
  for (const View& view : call.views()) strided |= view.axis_count > 0;
  // The caller of a large async call wants its thread back before any of the work. A contiguous
  // send or receive starts with none.
  const bool pause_first =
      (strided || call.envelope.sequence != 0) && call.bytes() > tuning::kInlineBytes;
  if (strided || pause_first || call.envelope.op == ReduceOp::kPremulSum) [[unlikely]]
    return prepare_and_run(channel, call, pause_first);
  return run_algorithm(channel, {call, channel.size()});
}

}  // namespace rankwise
