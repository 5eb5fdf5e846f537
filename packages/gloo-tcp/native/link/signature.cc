#include "link/signature.h"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "link/frame.h"

namespace rankwise {
namespace {

[[gnu::noinline]] void count_list(Envelope& envelope, std::span<const View> views) {
  uint64_t digest = 0;
  for (const View& view : views) {
    envelope.count += view.count;
    digest = (std::rotl(digest, 29) ^ (view.count + 1)) * 0x9e3779b97f4a7c15;
  }
  const auto even = [&](const View& view) { return view.count == views[0].count; };
  // Equal lengths follow from their total, unless their number is the caller's choice.
  if (envelope.method == Method::kAllReduceCoalesced || !std::ranges::all_of(views, even)) {
    envelope.digest = static_cast<uint32_t>(digest >> 32);
  }
}

}  // namespace

Envelope envelope_of(Method method, Call& call) {
  Envelope envelope{.sequence = call.sequence,
                    .root = call.root,
                    .method = method,
                    .dtype = DType{call.dtype},
                    .op = ReduceOp{call.op},
                    .on_device = call.on_device != 0};
  if (has(envelope.method, kSameLength)) {
    const View& first = call.views()[0];
    envelope.count = first.count;
    envelope.dtype = DType{first.dtype};
    if (has(method, kIndexed)) envelope.digest = call.views()[1].dtype;
  } else if (has(envelope.method, kSameInputLengths | kSameOutputLengths)) {
    count_list(envelope, has(envelope.method, kSameInputLengths) ? call.inputs() : call.outputs());
  }
  if (has(method, kTagged)) envelope.tag = call.views()[0].tag;
  return envelope;
}

std::string describe(const Signature& signature) {
  const Envelope& envelope = signature.envelope;
  const Method method = envelope.method;
  const std::string& label = signature.label.text();
  if (method == Method::kSkipped) return label;
  const std::string dtype = kDTypes[static_cast<size_t>(envelope.dtype)].name +
                            std::string(envelope.on_device ? " on device" : "");
  std::string details;
  const auto add = [&](const std::string& detail) {
    details += (details.empty() ? "" : ", ") + detail;
  };
  if (has(method, kSameLength | kSameInputLengths | kSameOutputLengths))
    add(std::to_string(envelope.count) + " " + dtype);
  if (has(method, kPairwiseLengths | kTyped)) add(dtype);
  if (has(method, kIndexed) && is_in(kDTypes, envelope.digest)) {
    add(kDTypes[envelope.digest].name + std::string(" indices"));
  } else if (envelope.digest != 0) {
    char digest[9];
    std::snprintf(digest, sizeof digest, "%08x", envelope.digest);
    add(std::string("lengths hashing to ") + digest);
  }
  if (has(method, kReduces)) add(std::string("op ") + kOps[static_cast<size_t>(envelope.op)]);
  if (has(method, kRooted)) add("root " + std::to_string(envelope.root));
  if (has(method, kTagged) && envelope.tag != kAnyTag)
    add("tag " + std::to_string(envelope.tag == kJobTag ? 0 : envelope.tag));
  if (!label.empty() && !signature.label.is_any()) add("label \"" + label + "\"");
  return kMethods[static_cast<size_t>(method)].name + ("(" + details + ")");
}

std::string describe(Duration duration) {
  return std::to_string(std::chrono::round<std::chrono::milliseconds>(duration).count()) + " ms";
}

std::string describe_ranks(const std::vector<int>& ranks) {
  constexpr size_t kMostListed = 16;
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (size_t i = 0; i < std::min(ranks.size(), kMostListed); i++) {
    if (i > 0) text += ", ";
    text += std::to_string(ranks[i]);
  }
  if (ranks.size() > kMostListed)
    text += " and " + std::to_string(ranks.size() - kMostListed) + " more";
  return text;
}

std::string describe_mismatch(uint64_t sequence, std::vector<CallVariant> variants) {
  std::ranges::sort(variants, {}, &CallVariant::ranks);
  size_t column = 0;
  for (const CallVariant& variant : variants)
    column = std::max(column, describe_ranks(variant.ranks).size());
  std::string text = sequence == 0
                         ? "a send and its receive disagree:"
                         : "the ranks disagree on collective #" + std::to_string(sequence) + ":";
  for (const CallVariant& variant : variants) {
    std::string ranks = describe_ranks(variant.ranks);
    ranks.resize(column, ' ');
    text += "\n  " + ranks + "  " + variant.call;
  }
  return text + (sequence == 0 ? "\nGive both ends the same length, dtype and label."
                               : "\nMake the same collectives in the same order on every rank.");
}

}  // namespace rankwise
