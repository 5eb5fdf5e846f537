// From a call to its algorithm.
#include "engine/algorithms/staging.h"

namespace rankwise {
namespace {

/// Only a rank that folds another's elements can scale them without rounding twice, so it needs its
/// factor.
Task share_factors(Channel& channel, Reduction& reduction, double own) {
  reduction.factors.resize(channel.size());
  std::vector<Bytes> slots;
  for (double& factor : reduction.factors) slots.push_back(writable_bytes_of(factor));
  co_await all_gather(channel, slots, bytes_of(own));
}

/// Runs of small tensors are joined and reduced as one. A large one is reduced where it lies.
Task all_reduce_coalesced(Channel& channel, const Reduction& reduction,
                          std::span<const View> views) {
  do {
    size_t joined = 0, bytes = 0;
    while (joined < views.size() &&
           (joined == 0 || bytes + views[joined].bytes() <= tuning::kCoalesceBytes)) {
      bytes += views[joined++].bytes();
    }
    if (joined == 1 && views[0].axes.empty()) {
      co_await all_reduce(channel, reduction, {views[0].data, bytes});
    } else {
      const Buffer buffer = channel.scratch(bytes);
      for (size_t i = 0, at = 0; i < joined; at += views[i++].bytes())
        co_await pack(channel, views[i], buffer.data() + at);
      co_await all_reduce(channel, reduction, buffer.bytes());
      for (size_t i = 0, at = 0; i < joined; at += views[i++].bytes())
        co_await unpack(channel, views[i], buffer.data() + at);
    }
    views = views.subspan(joined);
  } while (!views.empty());
}

Task execute_parcels(Channel& channel, Call& call) {
  Staging staging(channel);
  const Buffer storage = channel.scratch(call.parcels.size() * sizeof(Bytes));
  auto* const data = reinterpret_cast<Bytes*>(storage.data());
  for (size_t i = 0; const Parcel& parcel : call.parcels) {
    std::construct_at(data + i++,
                      staging.of(parcel.view, parcel.sending ? Staging::kRead : Staging::kWritten));
  }
  // Without a pause: a later send with the same tag must not get ahead of this one.
  staging.load_now();
  Batch batch(channel);
  for (size_t i = 0; Parcel & parcel : call.parcels) batch.post(parcel, data[i++]);
  co_await batch;
  co_await staging.store();
}

/// A collective's views as bytes: a side has either one tensor or a block per rank.
struct Arguments {
  Arguments(Staging& staging, const Call& call) {
    const bool in_place = call.method == Method::kAllReduce ||
                          (call.method == Method::kReduce && !call.outputs.empty());
    if (call.method == Method::kAllReduceCoalesced) return;
    if (cuts_inputs(call.method)) {
      inputs = staging.blocks(call.inputs, call.input_splits, Staging::kRead);
    } else if (!call.inputs.empty()) {
      input = staging.of(call.inputs[0], in_place ? Staging::kBoth : Staging::kRead);
    }
    if (cuts_outputs(call.method)) {
      outputs = staging.blocks(call.outputs, call.output_splits, Staging::kWritten);
    } else if (!in_place && !call.outputs.empty()) {
      output = staging.of(call.outputs[0], Staging::kWritten);
    }
  }

  static bool cuts_inputs(Method method) {
    using enum Method;
    return method == kScatter || method == kReduceScatter || method == kReduceScatterSingle ||
           method == kAllToAll || method == kAllToAllSingle;
  }
  static bool cuts_outputs(Method method) {
    using enum Method;
    return method == kGather || method == kAllGather || method == kAllGatherSingle ||
           method == kAllToAll || method == kAllToAllSingle;
  }

  Bytes input, output;
  Blocks inputs, outputs;
};

Task algorithm_for(Channel& channel, const Call& call, const Reduction& reduction,
                   const Arguments& with) {
  switch (call.method) {
    case Method::kAllReduceCoalesced:
      return all_reduce_coalesced(channel, reduction, call.inputs);
    case Method::kReduce:
      return reduce(channel, reduction, with.input, call.root);
    case Method::kBroadcast:
      return broadcast(channel, channel.rank() == call.root ? with.input : with.output, call.root);
    case Method::kAllGather:
    case Method::kAllGatherSingle:
      return all_gather(channel, with.outputs, with.input);
    case Method::kGather:
      return gather(channel, with.outputs, with.input, call.root);
    case Method::kScatter:
      return scatter(channel, with.output, with.inputs, call.root);
    case Method::kReduceScatter:
    case Method::kReduceScatterSingle:
      return reduce_scatter(channel, reduction, with.output, with.inputs);
    case Method::kAllToAll:
    case Method::kAllToAllSingle:
      return all_to_all(channel, with.outputs, with.inputs);
    default:
      // A barrier is an allReduce of nothing.
      return all_reduce(channel, reduction, with.input);
  }
}

Task execute_collective(Channel& channel, const Call& call) {
  Staging staging(channel);
  Reduction reduction(call.dtype, call.op, channel.size());
  const Arguments arguments(staging, call);
  // The caller of a large async call wants its thread back before any of the work.
  if (call.bytes() > tuning::kInlineBytes) co_await channel.pause();
  co_await staging.load();
  if (call.op == ReduceOp::kPremulSum) co_await share_factors(channel, reduction, call.factor);
  co_await algorithm_for(channel, call, reduction, arguments);
  co_await staging.store();
}

}  // namespace

Task execute(Channel& channel, Call& call) {
  if (call.method == Method::kConnect) return connect(channel);
  return call.method <= Method::kBarrier ? execute_collective(channel, call)
                                         : execute_parcels(channel, call);
}

}  // namespace rankwise
