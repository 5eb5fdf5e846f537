#include "engine/channel/signature.h"

#include <algorithm>
#include <cstdio>

namespace rankwise {
namespace {

enum Shows : uint8_t { kCount = 1, kDType = 2, kOp = 4, kRoot = 8, kTag = 16 };

struct MethodText {
  const char* name;
  uint8_t shows;
};

constexpr MethodText kMethods[] = {
    {"allReduce", kCount | kOp},
    {"allReduceCoalesced", kCount | kOp},
    {"reduce", kCount | kOp | kRoot},
    {"broadcast", kCount | kRoot},
    {"allGather", kCount},
    {"allGatherSingle", kCount},
    {"gather", kDType | kRoot},
    {"scatter", kDType | kRoot},
    {"reduceScatter", kCount | kOp},
    {"reduceScatterSingle", kCount | kOp},
    {"allToAll", kDType},
    {"allToAllSingle", kDType},
    {"barrier", 0},
    {"broadcastObject", kRoot},
    {"allGatherObject", 0},
    {"gatherObject", kRoot},
    {"scatterObject", kRoot},
    {"sendObject", 0},
    {"recvObject", 0},
    {"send", kCount | kTag},
    {"recv", kCount | kTag},
    {"batchSendRecv", 0},
    {"initProcessGroup", 0},
    {"close", 0},
};
constexpr const char* kDTypeNames[] = {"float32", "float64", "float16", "bfloat16", "int8",
                                       "uint8",   "int16",   "uint16",  "int32",    "uint32",
                                       "int64",   "uint64",  "bool"};
constexpr const char* kOpNames[] = {"sum",  "avg", "product", "min",      "max",
                                    "band", "bor", "bxor",    "premulSum"};
static_assert(std::size(kMethods) == static_cast<size_t>(Method::kSkipped));

void count_list(Envelope& envelope, const std::vector<View>& views) {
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

Envelope envelope_of(const Call& call) {
  Envelope envelope{.sequence = call.sequence,
                    .root = static_cast<uint32_t>(call.root),
                    .method = call.method,
                    .dtype = call.dtype,
                    .op = call.op};
  switch (call.method) {
    case Method::kAllReduce:
    case Method::kReduce:
    case Method::kAllGatherSingle:
    case Method::kReduceScatterSingle:
      envelope.count = call.inputs[0].count;
      break;
    case Method::kBroadcast:
      envelope.count = (call.inputs.empty() ? call.outputs : call.inputs)[0].count;
      break;
    case Method::kAllReduceCoalesced:
    case Method::kReduceScatter:
      count_list(envelope, call.inputs);
      break;
    case Method::kAllGather:
      count_list(envelope, call.outputs);
      break;
    case Method::kSend:
    case Method::kRecv:
      envelope.count = call.parcels[0].view.count;
      envelope.dtype = call.parcels[0].view.dtype;
      envelope.tag = call.parcels[0].tag;
      break;
    default:
      // Only the two ends of each message know its length, and they check it there.
      break;
  }
  return envelope;
}

std::string describe(const Signature& signature) {
  const Envelope& envelope = signature.envelope;
  if (envelope.method == Method::kSkipped) return signature.label;
  const auto [name, shows] = kMethods[static_cast<size_t>(envelope.method)];
  const std::string dtype = kDTypeNames[static_cast<size_t>(envelope.dtype)];
  std::string details;
  const auto add = [&](const std::string& detail) {
    details += (details.empty() ? "" : ", ") + detail;
  };
  if (shows & kCount) add(std::to_string(envelope.count) + " " + dtype);
  if (shows & kDType) add(dtype);
  if (envelope.digest != 0) {
    char digest[9];
    std::snprintf(digest, sizeof digest, "%08x", envelope.digest);
    add(std::string("lengths hashing to ") + digest);
  }
  if (shows & kOp) add(std::string("op ") + kOpNames[static_cast<size_t>(envelope.op)]);
  if (shows & kRoot) add("root " + std::to_string(envelope.root));
  if (shows & kTag) add("tag " + std::to_string(envelope.tag));
  if (!signature.label.empty()) add("label \"" + signature.label + "\"");
  return std::string(name) + "(" + details + ")";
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

std::string describe_mismatch(uint64_t sequence, std::vector<Account> accounts) {
  std::ranges::sort(accounts, {}, &Account::ranks);
  size_t column = 0;
  for (const Account& account : accounts)
    column = std::max(column, describe_ranks(account.ranks).size());
  std::string text = sequence == 0
                         ? "a send and its receive disagree:"
                         : "the ranks disagree on collective #" + std::to_string(sequence) + ":";
  for (const Account& account : accounts) {
    std::string ranks = describe_ranks(account.ranks);
    ranks.resize(column, ' ');
    text += "\n  " + ranks + "  " + account.call;
  }
  return text + (sequence == 0 ? "\nGive both ends the same length, dtype and label."
                               : "\nMake the same collectives in the same order on every rank.");
}

}  // namespace rankwise
