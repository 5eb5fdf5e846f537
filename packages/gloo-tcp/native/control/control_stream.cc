#include "control/control_stream.h"

#include <array>

#include "engine/tuning.h"

namespace rankwise {

void ControlStream::replace_outbound(Socket socket) {
  if (outbound_) outbound_.reset();
  outbound_ = std::move(socket);
  outgoing_.clear();
  write({}, 0);
  for (const Sent& each : unacknowledged_) write(each.notice, each.number);
  flush();
}

void ControlStream::replace_inbound(Socket socket) {
  inbound_ = std::move(socket);
  incoming_.clear();
  taken_ = 0;
}

void ControlStream::send(ConstBytes notice, Time now) {
  unacknowledged_.push_back({{notice.begin(), notice.end()}, ++sent_, now});
  write(notice, sent_);
  flush();
}

void ControlStream::acknowledge() {
  if (acknowledged_ == received_) return;
  write({}, 0);
  flush();
}

void ControlStream::write(ConstBytes notice, uint32_t number) {
  if (!outbound_) return;
  acknowledged_ = received_;
  append(outgoing_, bytes_of(Header{static_cast<uint32_t>(notice.size()), number, received_}));
  append(outgoing_, notice);
}

void ControlStream::flush() {
  if (!backlogged()) return;
  outgoing_.erase(outgoing_.begin(), outgoing_.begin() + outbound_.write(outgoing_));
}

void ControlStream::serve_outbound() {
  flush();
  std::array<std::byte, 64> nothing;
  outbound_.read(nothing);
}

bool ControlStream::fill() {
  incoming_.erase(incoming_.begin(), incoming_.begin() + std::exchange(taken_, 0));
  std::array<std::byte, 16 * tuning::KiB> block;
  // A data plane's messages can be long, but must not keep the other peers waiting.
  for (int left = 16; left > 0; left--) {
    const size_t count = inbound_.read(block);
    append(incoming_, ConstBytes(block).first(count));
    if (count < block.size()) break;
  }
  return !incoming_.empty();
}

std::optional<ConstBytes> ControlStream::take(Time now) {
  while (true) {
    ConstBytes rest = ConstBytes(incoming_).subspan(taken_);
    Header header{};
    Bytes room = writable_bytes_of(header);
    if (pour(rest, room) < sizeof header || rest.size() < header.length) return std::nullopt;
    taken_ += sizeof header + header.length;
    while (!unacknowledged_.empty() &&
           static_cast<int32_t>(header.received - unacknowledged_[0].number) >= 0) {
      unacknowledged_.pop_front();
      answered_ = now;
    }
    if (header.length == 0 || header.number != received_ + 1) continue;
    received_++;
    return rest.first(header.length);
  }
}

}  // namespace rankwise
