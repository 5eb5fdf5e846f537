// From a call to its algorithm.
#include "collectives/staging.h"

namespace rankwise {
namespace {

Task run_algorithm(Context& context, const Arguments& arguments) {
  static constexpr Task (*kAlgorithms[])(Context&, const Arguments&) = {
#define RANKWISE_METHOD(constant, enumerator, name, algorithm, ...) algorithm,
#include "ops.def"
  };
  return kAlgorithms[arguments.call.method](context, arguments);
}

/// Gives every rank all the premulSum factors. The rank that reduces applies them, because scaling
/// before the send would round twice.
Task share_factors(Context& context, std::vector<double>& factors, double own) {
  factors.resize(context.size());
  View all{};
  all.data = factors.data();
  all.count = factors.size();
  all.dtype = RANKWISE_FLOAT64;
  co_await all_gather(context, Blocks({&all, 1}, context.size()), bytes_of(own));
  co_await context.last_batch();
}

/// For a call that has work to do around its algorithm.
[[gnu::noinline]] Task prepare_and_run(Context& context, Call& call, bool pause_first) {
  const bool point_to_point = call.sequence == 0;
  Staging staging(context, call.views());
  std::vector<double> factors;
  try {
    if (point_to_point) context.hold_back_later_calls(true);
    co_await context.pause(pause_first);
    co_await staging.load();
    if (point_to_point) context.hold_back_later_calls(false);
    if (call.op == RANKWISE_PREMUL_SUM) co_await share_factors(context, factors, call.factor);
    const Arguments arguments{call, context.size(), factors.empty() ? nullptr : factors.data()};
    co_await run_algorithm(context, arguments);
    co_await context.last_batch();
    co_await staging.store();
  } catch (const std::exception&) {
    // Caught in this frame, so that the last batch's transfers are dropped before `staging` frees
    // their memory.
    abandon(context);
  }
}

}  // namespace

Task no_messages(Context&, const Arguments&) { return {}; }

Task execute(Context& context, Call& call) {
  if (call.job != 0) [[unlikely]]
    return compare_calls(context, {call, context.size()});
  bool strided = false;
  for (const View& view : call.views()) strided |= view.axis_count > 0;
  // A large call pauses first, so that an async caller does none of its work. A contiguous send or
  // receive need not, since starting one copies nothing large.
  const bool pause_first = (strided || call.sequence != 0) && call.bytes() > tuning::kInlineBytes;
  if (strided || pause_first || call.op == RANKWISE_PREMUL_SUM) [[unlikely]]
    return prepare_and_run(context, call, pause_first);
  return run_algorithm(context, {call, context.size()});
}

}  // namespace rankwise
