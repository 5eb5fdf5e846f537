// Input that is nearly right, since random bytes would not get past the first check.
#include "control/notices.h"
#include "kernels/reduction.h"
#include "link_end.h"

namespace rankwise::test {
namespace {

constexpr uint32_t kSizes[] = {0, 8, 100, 2000, 5000};
const uint32_t kLarge = tuning::kEagerBytes + 1;

void damage(std::vector<std::byte>& bytes, Dice& dice) {
  if (dice.one_in(5)) return bytes.resize(dice.below(bytes.size()));
  bytes[dice.below(bytes.size())] =
      static_cast<std::byte>(dice.pick<uint64_t>({0, 1, 4, 0xff, dice.bits()}));
}

/// Tags and offers' ids are indices of `kSizes`, so that a frame often has a transfer to act on.
std::vector<std::byte> plausible_frame(Dice& dice) {
  using enum FrameType;
  const auto index = static_cast<uint32_t>(dice.below(std::size(kSizes)));
  const uint32_t size = kSizes[index];
  FrameHeader header{.envelope = {}, .group = LinkEnd::kGroup};
  header.type = dice.pick(
      {kMessage, kOffer, kOffer, kChunk, kChunk, kChunk, kAccept, kPulled, kCredit, kLeave});
  if (header.type <= kOffer) {
    header.envelope.tag = index;
  } else {
    header.envelope.sequence = index;
  }
  if (header.type == kMessage) header.payload_size = size;
  if (header.type == kChunk) header.payload_size = dice.pick({size, size, size / 2, size + 1});
  if (dice.one_in(30)) {
    header.label_slot = 1;
    header.label_size = dice.pick<uint16_t>({0, 8, kMaxLabelBytes});
  }

  std::vector<std::byte> frame;
  append(frame, bytes_of(header));
  frame.resize(frame.size() + header.label_size);
  if (header.type == kOffer) append(frame, bytes_of(Offer{index, size}));
  if (dice.one_in(8)) damage(frame, dice);
  frame.resize(frame.size() + header.payload_size);
  return frame;
}

}  // namespace

void fuzz_frames(Dice& dice) {
  constexpr size_t kRounds = 1500;
  size_t received = 0, sent = 0, refused = 0;
  for (size_t round = 0; round < kRounds; round++) {
    HeapRing forth, back;
    LinkEnd end(back, forth, dice.one_in(2));
    RingWriter feed = forth.writer();
    end.send(kLarge, 0);
    feed.write(bytes_of(FrameHeader{{.tag = kLarge}, LinkEnd::kGroup, 0, 0, FrameType::kOffer}),
               bytes_of(Offer{kLarge, kLarge}));
    for (int frames = 0; frames < 30 && !end.link.malformed(); frames++) {
      const std::vector<std::byte> frame = plausible_frame(dice);
      for (ConstBytes rest = frame; !rest.empty() && !end.link.malformed();) {
        // Frames come in parts, and between any two the receiver may act.
        const auto index = static_cast<uint32_t>(dice.below(std::size(kSizes)));
        if (dice.one_in(4)) end.receive(kSizes[index], index);
        if (dice.one_in(200)) {
          // With a transfer that has been matched, but has not begun.
          end.receive(kLarge, kLarge);
          end.halt();
        }
        rest = rest.subspan(feed.write({}, slice(rest, 0, dice.pick({1, 47, 3000}))));
        while (end.link.progress()) continue;
      }
    }
    received += end.received;
    sent += end.sent;
    refused += end.link.malformed();
    end.halt();
  }
  check(received > kRounds && sent > kRounds / 10, "the fuzz gets past the parser");
  check(refused > kRounds / 10, "the parser refuses what is malformed");
}

void fuzz_notices(Dice& dice) {
  using namespace notices;
  constexpr int kWorldSize = 4;
  const Failure failure{FailureCode::kPeerLost, {1}, "lost"}, cut{failure.code, {1, 2}, "cut"};
  const Signature call{{.sequence = 7, .count = 3}, Label("label")};
  const Notice samples[] = {Waiting{1, call},
                            FaultReport{1, {0, 1, 2}, failure, 7, {2}, "a hint"},
                            StatusReply{1, 7, call, "barrier", {0, 3}, "a hint"},
                            Failed{1, {0, 1, 2}, cut},
                            LossReport{1, {0, 1, 2}, failure},
                            LinkCut{cut},
                            Died{1, true},
                            Recovery{1, "bytes"},
                            Halted{1, failure},
                            ForDataPlane{1, "bytes"},
                            Heartbeat{{1, 2, 3, 4}, 100},
                            Wake{},
                            Restarted{9},
                            Exiting{},
                            Closed{1},
                            StatusRequest{1, 7},
                            Silent{{1, 2}, {0, 3}}};
  static_assert(std::size(samples) == std::variant_size_v<Notice>, "each kind has a sample");
  size_t taken = 0, refused = 0;
  for (int round = 0; round < 40'000; round++) {
    std::vector<std::byte> bytes = encode(samples[dice.below(std::size(samples))]);
    damage(bytes, dice);
    // A copy has no spare capacity to hide a read past its end.
    const std::optional<Notice> notice = decode(std::vector(bytes), kWorldSize);
    (notice ? taken : refused)++;
    if (!notice) continue;
    check(encode(*notice).size() == bytes.size(), "a notice accounts for all of its bytes");
    if (const auto* waiting = std::get_if<Waiting>(&*notice)) describe(waiting->call);
    if (const auto* died = std::get_if<Died>(&*notice))
      check(static_cast<unsigned>(died->rank) < kWorldSize, "a rank is a member");
    if (const auto* heartbeat = std::get_if<Heartbeat>(&*notice))
      check(heartbeat->counts.size() == kWorldSize, "a heartbeat has a count for each rank");
    if (const auto* halted = std::get_if<Halted>(&*notice)) {
      check(is_in(kFailureCodes, halted->failure.code), "a failure's code is a row of ops.def");
      for (const unsigned rank : halted->failure.ranks)
        check(rank < kWorldSize, "a rank is a member");
    }
  }
  check(taken > 1000 && refused > 1000, "some damage is harmless, and some is refused");
}

// Any bits are some element: NaNs, infinities, and integers whose sums and products overflow.
void fuzz_kernels(Dice& dice) {
  for (int round = 0; round < 2000; round++) {
    const auto dtype = static_cast<DType>(dice.below(std::size(kDTypes)));
    const auto op = static_cast<ReduceOp>(dice.below(static_cast<size_t>(ReduceOp::kPremulSum)));
    const size_t count = dice.pick({1, 7, 65, 600});
    std::vector<std::vector<std::byte>> tensors(2 + dice.below(2));
    std::vector<Operand> operands;
    for (auto& tensor : tensors) {
      tensor = std::vector<std::byte>(count * width_of(dtype));
      for (std::byte& byte : tensor) byte = static_cast<std::byte>(dice.bits());
      operands.push_back({tensor.data(), 0});
    }
    const Reduction reduction(dtype, op, static_cast<int>(operands.size()));
    std::vector<std::byte> result(tensors[0].size());
    reduction.reduce(operands, Form::kStored, result.data(), Form::kStored, count);
    reduction.reduce(operands, Form::kStored, tensors[1].data(), Form::kStored, count);
    check(result == tensors[1], "a reduce in place gives the same bits");
  }
}

}  // namespace rankwise::test
