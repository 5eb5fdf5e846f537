// SipHash-2-4, a keyed hash that is made for authenticating short messages.
#pragma once

#include <array>
#include <bit>

#include "system/bytes.h"

namespace rankwise {

inline uint64_t siphash(const std::array<uint64_t, 2>& key, ConstBytes message) {
  uint64_t v[] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                  key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  const auto mix = [](uint64_t& sum, uint64_t& other, int bits) {
    sum += other;
    other = std::rotl(other, bits) ^ sum;
  };
  const auto rounds = [&](int count) {
    while (count-- > 0) {
      mix(v[0], v[1], 13);
      v[0] = std::rotl(v[0], 32);
      mix(v[2], v[3], 16);
      mix(v[0], v[3], 21);
      mix(v[2], v[1], 17);
      v[2] = std::rotl(v[2], 32);
    }
  };
  const uint64_t length = message.size();
  for (bool last = false; !last;) {
    uint64_t word = 0;
    Bytes room = writable_bytes_of(word);
    last = pour(message, room) < sizeof word;
    if (last) word |= length << 56;
    v[3] ^= word;
    rounds(2);
    v[0] ^= word;
  }
  v[2] ^= 0xff;
  rounds(4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

}  // namespace rankwise
