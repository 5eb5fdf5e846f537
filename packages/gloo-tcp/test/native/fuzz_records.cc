// Call records that are nearly right. Whatever the engine accepts, it must keep to the memory that
// the views describe, which is allocated to the byte after the damage has been done.
#include <barrier>
#include <cstring>
#include <list>

#include "engine/call.h"
#include "job.h"

namespace rankwise::test {
namespace {

struct Field {
  std::string_view owner, name;
  size_t offset, size;
};
constexpr Field kFields[] = {
#define RANKWISE_FIELD(owner, member, offset) {#owner, #member, offset, sizeof(owner::member)},
#include "ops.def"
};

Method public_method(Dice& dice) {
  const auto method = static_cast<Method>(dice.below(std::size(kMethods)));
  return has(method, kInternal) ? public_method(dice) : method;
}

ReduceOp op_for(Method method, DType dtype, Dice& dice) {
  if (has(method, kIndexed)) return dice.pick({ReduceOp::kMin, ReduceOp::kMax});
  const auto op = static_cast<ReduceOp>(dice.below(std::size(kOps)));
  const bool has_no_identity = method == Method::kScanExclusive && op == ReduceOp::kAvg;
  return has(method, kReduces) && applies(op, dtype) && !has_no_identity ? op : ReduceOp::kSum;
}

/// The ranks' records fit each other if `dice` falls alike.
Record plausible_record(Dice& dice, int rank, int ranks) {
  Method method = public_method(dice);
  const MethodRow& row = kMethods[static_cast<size_t>(method)];
  const bool sends = rank % 2 == 0, may_give_up = row.traits & kMayGiveUp;
  const bool is_bytes = (row.traits & (kObjects | kMayGiveUp)) && !(row.traits & kTyped);
  if (may_give_up && sends) method = method == Method::kProbe ? Method::kSend : Method::kSendObject;
  rankwise_call call{};
  call.method = static_cast<uint8_t>(method);
  call.dtype = is_bytes ? size_t{RANKWISE_UINT8} : dice.below(std::size(kDTypes));
  call.op = static_cast<uint8_t>(op_for(method, DType{call.dtype}, dice));
  if (row.traits & kRooted) call.root = dice.below(ranks);
  const uint64_t block = dice.pick({0, 2, 2, 6, 300, 5000});
  const bool strided = !is_bytes && dice.one_in(3);
  const bool takes_any = (row.traits & kUnnumbered) && dice.one_in(2);
  const bool listed = !(row.traits & kSameLength) && dice.one_in(2);
  const bool split = (row.traits & kPairwiseLengths) && dice.one_in(2);
  const int64_t stride = dice.pick({-2, 0, 1, 3});

  std::vector<ViewAndLayout> views;
  const auto add = [&](uint64_t count, uint8_t access, int peer = 0) {
    views.push_back({{nullptr, count, peer, 0, 0, call.dtype, access, 0, 0}});
    const bool is_allocated = (row.traits & kTyped) && access == RANKWISE_WRITTEN;
    if (strided && !is_allocated) views.back().axes = {{2, 1}, {count / 2, 2 * stride}};
  };
  const auto add_shape = [&](Shape shape, uint8_t access) {
    const bool is_root = static_cast<int>(call.root) == rank;
    if (shape == kOne || shape == (is_root ? kOneAtRoot : kOneOffRoot)) add(block, access);
    for (int i = 0; shape == kList && i < 2; i++) add(block, access);
    if (shape != kBlocks && !(shape == kBlocksAtRoot && is_root)) return;
    for (int i = 0; i < (listed ? ranks : 1); i++) add(listed ? block : block * ranks, access);
    for (int i = 0; split && !listed && i <= ranks; i++) views.back().splits.push_back(i * block);
  };
  if (row.traits & kTransfers) {
    const int from = takes_any && has(method, kEngineOnly) ? kAnyRank : (rank + ranks - 1) % ranks;
    if (row.inputs == kList || sends) add(block, RANKWISE_READ, (rank + 1) % ranks);
    if (row.inputs == kList || !sends) add(block, RANKWISE_WRITTEN, from);
    if (takes_any && has(method, kMayGiveUp)) views.back().tag = kAnyTag;
  } else {
    add_shape(row.inputs, RANKWISE_READ);
    call.input_count = static_cast<uint32_t>(views.size());
    add_shape(row.outputs, RANKWISE_WRITTEN);
  }
  if (row.traits & kIndexed)
    views[1].dtype = dice.pick({RANKWISE_INT8, RANKWISE_UINT16, RANKWISE_INT32, RANKWISE_UINT64});
  return Record(call, views);
}

/// Changes one field, or one word of a layout. The record claims no more bytes than it has.
void damage(Record& record, Dice& dice) {
  rankwise_call& call = record.call();
  const Field& field = kFields[dice.below(std::size(kFields))];
  const size_t layouts = sizeof call + call.view_count * sizeof(rankwise_view);
  const uint32_t record_size = call.record_size;
  size_t offset = field.offset, size = field.size;
  if (layouts > record_size) return;
  if (layouts + 8 <= record_size && dice.one_in(3)) {
    offset = layouts + 8 * dice.below((record_size - layouts) / 8);
    size = 8;
  } else if (field.owner == "View") {
    if (call.view_count == 0) return;
    offset += sizeof call + dice.below(call.view_count) * sizeof(rankwise_view);
  }
  std::byte* const place = reinterpret_cast<std::byte*>(&call) + offset;
  uint64_t value = 0;
  std::memcpy(&value, place, size);
  value = dice.pick<uint64_t>({0, 1, 2, value - 1, value + 1, value - 8, value + 8, value * 2,
                               value / 2, dice.below(32), ~uint64_t{0}, uint64_t{1} << 63});
  std::memcpy(place, &value, size);
  call.record_size = std::min(call.record_size, record_size);
}

/// The memory of a record's views, worked out from rankwise.h's description alone.
class Tensors {
 public:
  /// A view that describes no memory gets none, and must then be refused.
  explicit Tensors(Record& record) {
    const rankwise_call& call = record.call();
    is_described = sizeof call + call.view_count * sizeof(rankwise_view) <= call.record_size &&
                   is_in(kMethods, call.method);
    for (uint32_t index = 0; is_described && index < call.view_count; index++) {
      const rankwise_view& view = record.view(index);
      const Method method{call.method};
      const bool is_written = has(method, kTransfers)
                                  ? view.access == RANKWISE_WRITTEN
                                  : index >= call.input_count || has(method, kInPlace);
      is_described = allocate(call, record.view(index), is_written);
    }
  }

  void verify() const {
    for (const Tensor& tensor : tensors_) {
      bool is_intact = true;
      for (size_t at = 0; at < tensor.bytes.size(); at++)
        is_intact &= tensor.is_written[at / tensor.width] || tensor.bytes[at] == tensor.filler;
      check(is_intact, "inputs, and the gaps between an output's elements, stay as they are");
    }
  }

  bool is_described;
  bool is_too_large = false;  ///< For this test to allocate, though the record may be right.

 private:
  struct Tensor {
    size_t width;
    uint8_t filler;
    std::vector<uint8_t> bytes;
    std::vector<char> is_written;  ///< By element.
  };

  bool allocate(const rankwise_call& call, rankwise_view& view, bool is_written) {
    constexpr int64_t kMost = 1 << 16;
    const size_t layout =
        reinterpret_cast<char*>(&view) - reinterpret_cast<const char*>(&call) + size_t{view.layout};
    std::vector<rankwise_axis> axes{{view.count, 1}};
    if (view.axis_count > 0) {
      axes.resize(view.axis_count);
      if (layout + axes.size() * sizeof axes[0] > call.record_size) return false;
      std::memcpy(axes.data(), reinterpret_cast<const char*>(&call) + layout,
                  axes.size() * sizeof axes[0]);
    }
    double count = 1;
    for (const rankwise_axis& axis : axes) count *= static_cast<double>(axis.length);
    if (!is_in(kDTypes, view.dtype) || count != static_cast<double>(view.count)) return false;
    if (view.count == 0) return true;

    std::vector<int64_t> positions{0};
    for (const auto [length, stride] : axes) {
      is_too_large |= count > kMost || (length > 1 && (stride > kMost || stride < -kMost));
      if (is_too_large) return true;
      const size_t inner = positions.size();
      for (size_t i = inner; i < inner * length; i++)
        positions.push_back(positions[i - inner] + stride);
    }
    const auto [low, high] = std::ranges::minmax(positions);
    if ((is_too_large |= high - low > 4 * kMost)) return true;
    const size_t width = kDTypes[view.dtype].width, elements = high - low + 1;
    const auto filler = static_cast<uint8_t>(0x11 + tensors_.size());
    Tensor& tensor = tensors_.emplace_back(
        Tensor{width, filler, std::vector(elements * width, filler), std::vector<char>(elements)});
    for (const int64_t position : positions) tensor.is_written[position - low] = is_written;
    view.data = tensor.bytes.data() - low * width;
    return true;
  }

  std::list<Tensor> tensors_;
};

/// Its jobs move nothing, and finish at once.
rankwise_data_plane idle_plane(rankwise_control*& control) {
  static constexpr auto of = [](void* context) -> auto& {
    return *static_cast<rankwise_control**>(context);
  };
  return {.size = sizeof(rankwise_data_plane),
          .checks_calls = true,
          .heartbeat_timeout_ms = 0,
          .name = "an idle plane",
          .context = &control,
          .attach = [](void* context, rankwise_control* given) { of(context) = given; },
          .start = [](void* context, uint32_t job) { of(context)->finished(of(context), job); },
          .receive = [](void*, int32_t, const void*, size_t) {},
          .halt = [](void*, const rankwise_failure*) {},
          .abort = [](void*) {},
          .close = [](void* context) { of(context)->closed(of(context)); },
          .release = [](void*) {}};
}

struct Tally {
  std::atomic<size_t> refused, accepted_damaged, succeeded;
};

void fuzz(Rank& self, uint64_t group, std::barrier<>& all, std::atomic<int>& absent, Tally& tally) {
  Record record = plausible_record(self.shared_dice, self.rank, self.size);
  const bool has_plane = self.shared_dice.one_in(5);
  record.call().job = has_plane && !has(Method{record.call().method}, kEngineOnly);
  // Damage that all ranks have alike gets further than their comparison of calls.
  Dice common(self.shared_dice.bits());
  Dice& dice = self.shared_dice.one_in(2) ? common : self.own_dice;
  const size_t changes = dice.pick({0, 1, 1, 1, 2, 3});
  for (size_t i = 0; i < changes; i++) damage(record, dice);
  record.call().group = group;
  record.call().timeout_ms = 60'000;
  const Tensors tensors(record);

  self.open(group);
  rankwise_control* control = nullptr;
  const rankwise_data_plane plane = idle_plane(control);
  if (has_plane) checked(rankwise_attach(self.engine, group, &plane));
  rankwise_request* request = nullptr;
  const rankwise_status status = tensors.is_too_large
                                     ? RANKWISE_SYSTEM_ERROR
                                     : rankwise_submit(self.engine, &record.call(), &request);
  check(tensors.is_too_large || status != RANKWISE_SYSTEM_ERROR, rankwise_last_error());
  check(status < 0 || tensors.is_described, "a record that describes no memory is refused");
  check(status >= 0 || changes > 0, rankwise_last_error());
  tally.refused += status == RANKWISE_INVALID_ARGUMENT;
  tally.accepted_damaged += status >= 0 && changes > 0;
  absent += status < 0;
  all.arrive_and_wait();

  // Calls that do not fit each other may wait for ever, so the group is failed after a while.
  bool is_pending = status == RANKWISE_PENDING;
  for (int turn = 0; is_pending && absent == 0 && turn < 20; turn++) {
    checked(rankwise_progress(self.engine, 1));
    is_pending = !self.take_end(request);
  }
  all.arrive_and_wait();
  const rankwise_failure stop{sizeof stop, RANKWISE_ERR_ABORTED, 0, "stop", nullptr, 0};
  checked(rankwise_fail(self.engine, group, &stop));
  if (is_pending) self.wait(request);
  tally.succeeded += !self.release(request) && status >= 0;
  tensors.verify();
  if (status < 0 || record.call().method != RANKWISE_CLOSE) self.run(group, Method::kClose);
}

}  // namespace

void fuzz_records(Dice& dice) {
  for (const std::vector<int>& hosts : {std::vector{0}, {0, 0}, {0, 0, 1}}) {
    const size_t rounds = 3000 / hosts.size() / hosts.size();
    std::barrier all(std::ssize(hosts));
    std::vector<std::atomic<int>> absent(rounds);
    Tally tally;
    run_job(hosts, dice, [&](Rank& self) {
      for (size_t round = 0; round < rounds; round++)
        fuzz(self, 1 + round, all, absent[round], tally);
      check_success(self.run(kWorld, Method::kBarrier));
    });
    const size_t records = rounds * hosts.size();
    check(tally.refused > records / 10 && tally.accepted_damaged > records / 10,
          "some damage is harmless, and some is refused");
    check(tally.succeeded > records / 20, "many calls run to their end");
  }
}

}  // namespace rankwise::test
