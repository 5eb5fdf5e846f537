// The two ends of one link, and the table in which their transfers wait.
#include <numeric>
#include <thread>

#include "link_end.h"

namespace rankwise::test {

// Two engines map their rings at two addresses, where ThreadSanitizer cannot see that they are the
// same memory. Here they have one, so it checks the rings' memory ordering, for any processor.
void rings(Dice& dice) {
  HeapRing forth, back;
  const auto converse = [dice](HeapRing& out, HeapRing& in) mutable {
    LinkEnd end(out, in, true);
    for (uint32_t tag = 0; tag < 1500; tag++) {
      const size_t size = dice.one_in(200) ? 1'200'000 : dice.pick({0, 8, 9, 1000, 20'000});
      end.send(size, tag);
      end.receive(size, tag);
      while (tag % 100 == 99 && (!end.idle() || end.link.backlogged())) {
        if (!end.link.progress()) std::this_thread::yield();
      }
    }
    check(end.received == 1500 && end.garbled == 0, "every message comes whole");
  };
  std::jthread other(converse, std::ref(back), std::ref(forth));
  std::jthread own(converse, std::ref(forth), std::ref(back));
}

// A send is done only once its bytes are with the receiver, so done and not received means held.
void credit(Dice& dice) {
  const size_t kSize = 64 * tuning::KiB, kMost = tuning::kEagerCredit / kSize;
  for (const bool in_place : {false, true}) {
    HeapRing forth, back;
    LinkEnd sender(forth, back, in_place), receiver(back, forth, in_place);
    size_t sends = 0, receives = 0;
    const auto send = [&](size_t count) {
      for (; count > 0; count--, sends++) sender.send(kSize, 0);
    };
    const auto receive = [&](size_t count) {
      for (; count > 0 && receives < sends; count--, receives++) receiver.receive(kSize, 0);
    };
    const auto settle = [&] {
      while (sender.link.progress() | receiver.link.progress()) continue;
      check(receiver.received == receives, "a posted receive is never held back");
      check(sender.sent - receives <= kMost, "the receiver holds no more than the credit");
    };
    // Credit that is on its way when a burst begins must not count twice.
    for (int round = 0; round < 12; round++) {
      send(round < 3 ? kMost : dice.below(2 * kMost));
      settle();
      if (round % 3 != 1) receive(round < 3 ? sends : dice.below(3 * kMost));
    }
    receive(sends);
    settle();
    send(kMost / 2);
    settle();
    check(sender.idle() && receiver.garbled == 0, "the credit comes back");
  }
}

// Probes give up in any order. With a search for each, this would take hours.
void withdrawals(Dice& dice) {
  std::vector<Transfer> probes(500'000);
  std::vector<char> is_withdrawn(probes.size());
  std::vector<size_t> order(probes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(dice.bits()));
  TagTable table;
  for (Transfer& probe : probes) table.push(probe);
  for (size_t oldest = 0; const size_t index : order) {
    while (is_withdrawn[oldest]) oldest++;
    check(table.find(0, 0) == &probes[oldest], "the oldest that is left comes first");
    table.remove(probes[index]);
    is_withdrawn[index] = true;
  }
  check(table.empty(), "none is left");
}

}  // namespace rankwise::test
