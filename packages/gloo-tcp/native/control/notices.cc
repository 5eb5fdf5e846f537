#include "control/notices.h"

namespace rankwise::notices {
namespace {

// Each layout is stated once, for an archive that either writes or reads the fields.

void fields(auto&, Wake&) {}
void fields(auto& io, Heartbeat& n) { io(n.counts, n.data_written); }
void fields(auto&, Exiting&) {}
void fields(auto& io, Failure& n) { io(n.code, n.ranks, n.message, n.id); }
void fields(auto& io, Signature& n) {
  std::string label = n.label.text();
  io(n.envelope, label);
  n.label = Label(label);
}
void fields(auto& io, Closed& n) { io(n.group); }
void fields(auto& io, Waiting& n) { io(n.group, n.call); }
void fields(auto& io, FaultReport& n) {
  io(n.group, n.members, n.failure, n.sequence, n.awaited, n.hint);
}
void fields(auto& io, StatusRequest& n) { io(n.group, n.sequence); }
void fields(auto& io, StatusReply& n) {
  io(n.group, n.called, n.call, n.last_call, n.awaited, n.hint);
}
void fields(auto& io, Failed& n) { io(n.group, n.members, n.failure); }
void fields(auto& io, Halted& n) { io(n.group, n.failure); }
void fields(auto& io, ForDataPlane& n) { io(n.group, n.bytes); }
void fields(auto& io, LossReport& n) { io(n.group, n.members, n.failure); }
void fields(auto& io, Restarted& n) { io(n.number); }
void fields(auto& io, LinkCut& n) { io(n.failure); }
void fields(auto& io, Died& n) { io(n.rank, n.has_exited); }
void fields(auto& io, Silent& n) { io(n.unheard, n.minority); }
void fields(auto& io, Recovery& n) { io(n.group, n.bytes); }

template <class T>
concept Plain = std::is_scalar_v<T> || std::is_same_v<T, Envelope>;
template <class T>
concept Sequence = std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<int>> ||
                   std::is_same_v<T, std::vector<uint32_t>>;

struct Encoder {
  void operator()(auto&... values) { (put(values), ...); }

  template <class T>
  void put(T& value) {
    if constexpr (Plain<T>) {
      append(bytes, bytes_of(value));
    } else if constexpr (Sequence<T>) {
      auto length = static_cast<uint32_t>(value.size());
      put(length);
      append(bytes, std::as_bytes(std::span(value)));
    } else if constexpr (std::is_same_v<T, std::optional<Signature>>) {
      uint8_t present = value.has_value();
      put(present);
      if (value) put(*value);
    } else {
      fields(*this, value);
    }
  }

  std::vector<std::byte> bytes;
};

struct Decoder {
  void operator()(auto&... values) { (get(values), ...); }

  template <class T>
  void get(T& value) {
    if constexpr (Plain<T>) {
      Bytes room = writable_bytes_of(value);
      valid &= pour(rest, room) == sizeof value && is_valid(value);
    } else if constexpr (Sequence<T>) {
      uint32_t length = 0;
      get(length);
      valid &= length <= rest.size();
      value.resize(valid ? length : 0);
      for (auto& element : value) get(element);
    } else if constexpr (std::is_same_v<T, std::optional<Signature>>) {
      uint8_t present = 0;
      get(present);
      if (present) get(value.emplace());
    } else {
      fields(*this, value);
    }
  }

  /// Every `int` in a notice is a world rank.
  bool is_valid(int rank) const { return rank >= 0 && rank < world_size; }
  static bool is_valid(FailureCode code) { return is_in(kFailureCodes, code); }
  static bool is_valid(const Envelope& envelope) { return envelope.is_valid(); }
  static bool is_valid(const auto&) { return true; }

  ConstBytes rest;
  int world_size;
  bool valid = true;
};

template <size_t... kIndex>
std::optional<Notice> blank(size_t index, std::index_sequence<kIndex...>) {
  std::optional<Notice> notice;
  ((index == kIndex ? void(notice.emplace(std::in_place_index<kIndex>)) : void()), ...);
  return notice;
}

}  // namespace

std::vector<std::byte> encode(Notice notice) {
  Encoder encoder;
  auto index = static_cast<uint8_t>(notice.index());
  encoder(index);
  std::visit(encoder, notice);
  return std::move(encoder.bytes);
}

std::optional<Notice> decode(ConstBytes bytes, int size) {
  Decoder decoder{bytes, size};
  uint8_t index = 0;
  decoder(index);
  std::optional<Notice> notice =
      blank(index, std::make_index_sequence<std::variant_size_v<Notice>>());
  if (!notice) return std::nullopt;
  std::visit(decoder, *notice);
  if (const auto* cut = std::get_if<LinkCut>(&*notice))
    decoder.valid &= cut->failure.ranks.size() == 2;
  if (const auto* heartbeat = std::get_if<Heartbeat>(&*notice))
    decoder.valid &= std::ssize(heartbeat->counts) == size;
  return decoder.valid && decoder.rest.empty() ? notice : std::nullopt;
}

}  // namespace rankwise::notices
