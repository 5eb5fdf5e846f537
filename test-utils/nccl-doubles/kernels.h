// What NCCL's calls do once their turn on the stream has come.
#pragma once

#include <algorithm>

#include "arithmetic.h"
#include "network.h"
#include "releases.h"

namespace doubles {

struct Task {
  enum Kind { kAllReduce, kReduce, kReduceScatter, kBroadcast, kAllGather, kSend, kRecv } kind;
  CUdeviceptr source;
  CUdeviceptr target;
  // Of one rank's block.
  size_t bytes;
  ncclDataType_t type;
  Reduction reduction;
  // The root, or the peer.
  int rank;

  bool isCollective() const { return kind < kSend; }
  bool reduces() const { return kind <= kReduceScatter; }
  bool givesAt(int own) const { return kind != kRecv && (kind != kBroadcast || own == rank); }
  bool takesAt(int own) const { return kind != kSend && (kind != kReduce || own == rank); }
  size_t sourceBytes(int size) const { return kind == kReduceScatter ? size * bytes : bytes; }
  size_t targetBytes(int size) const { return kind == kAllGather ? size * bytes : bytes; }

  void checkBuffers(int own, int size) const {
    if (givesAt(own)) bytesAt(source, sourceBytes(size));
    if (takesAt(own)) bytesAt(target, targetBytes(size));
    if ((source | target) % widthOf(type)) violation("a buffer is misaligned");
    if (!givesAt(own) || !takesAt(own)) return;
    const bool inPlace = source + (kind == kReduceScatter ? own * bytes : 0) ==
                         target + (kind == kAllGather ? own * bytes : 0);
    if (!inPlace && source < target + targetBytes(size) && target < source + sourceBytes(size)) {
      violation("buffers overlap, but not as in place");
    }
  }
};

// In a group of one, avg and PreMulSum have a kernel of their own, NCCL's onerank.cu. It used to
// round each block's share down, and so left the last elements as they were.
inline void dropTailAsOneRankKernel(Task& task, int version) {
  if (version >= kOneRankTailFixed || task.reduction.op < Reduction::kAvg || !task.bytes) return;
  constexpr size_t kMostBlocks = 32, kBlockBytes = 16 << 10, kPackBytes = 16;
  const auto divideUp = [](size_t a, size_t b) { return (a + b - 1) / b; };
  const size_t width = widthOf(task.type);
  const size_t blocks = std::min(kMostBlocks, divideUp(task.bytes, kBlockBytes));
  const size_t share = divideUp(task.bytes / width / blocks * width, kPackBytes) * kPackBytes;
  task.bytes = std::min(task.bytes, blocks * share);
}

// Every rank that gives sends its block to every rank that takes.
inline void runCollective(const Task& task, Network& network, int own, int size) {
  const size_t bytes = task.bytes;
  std::vector<char> input, blocks(task.takesAt(own) ? size * bytes : 0);
  if (task.givesAt(own)) {
    const char* source = bytesAt(task.source, task.sourceBytes(size));
    input.assign(source, source + task.sourceBytes(size));
    if (task.reduces()) premultiply(input, task.type, task.reduction, size);
  }
  std::vector<Message> messages;
  for (int peer = 0; peer < size; ++peer) {
    const bool sends = task.givesAt(own) && task.takesAt(peer);
    const bool receives = task.takesAt(own) && task.givesAt(peer);
    char* out = sends ? &input[task.kind == Task::kReduceScatter ? peer * bytes : 0] : nullptr;
    if (peer == own && sends) std::memcpy(&blocks[own * bytes], out, bytes);
    if (peer == own) continue;
    if (sends) messages.push_back({Message::kCollective, peer, true, {out, bytes}});
    if (receives)
      messages.push_back({Message::kCollective, peer, false, {&blocks[peer * bytes], bytes}});
  }
  network.exchange(messages);
  if (!task.takesAt(own)) return;
  for (int peer = 1; task.reduces() && peer < size; ++peer) {
    accumulate({blocks.data(), bytes}, &blocks[peer * bytes], task.type, task.reduction.op);
  }
  const char* result = &blocks[task.kind == Task::kBroadcast ? task.rank * bytes : 0];
  std::memcpy(bytesAt(task.target, task.targetBytes(size)), result, task.targetBytes(size));
}

// One communicator's share of an NCCL group: its collectives in order, then all its transfers at
// once.
inline void runTasks(const std::vector<Task>& tasks, Network& network, int own, int size) {
  std::vector<Message> messages;
  for (const Task& task : tasks) {
    if (task.isCollective()) {
      runCollective(task, network, own, size);
      continue;
    }
    const bool isSend = task.kind == Task::kSend;
    char* bytes = bytesAt(isSend ? task.source : task.target, task.bytes);
    messages.push_back({Message::kPointToPoint, task.rank, isSend, {bytes, task.bytes}});
  }
  network.exchange(messages);
}

}  // namespace doubles
