#include "transport/shm_transport.h"

#include <sys/mman.h>

#include <random>

#include "transport/last_core.h"

namespace rankwise {

struct ShmTransport::Side {
  alignas(2 * Ring::kLine) std::atomic<bool> asleep;
  std::atomic<uint64_t> exposure_epoch;
  /// A pull also reads the cookie at its owner's address, which proves whose memory it has read.
  uint64_t cookie, cookie_address;
  int pid;
  alignas(Ring::kLine) LastCore last_core;
  Ring outgoing;
};

/// The two rings' bulk areas follow it.
struct ShmTransport::Segment {
  Side sides[2];

  Bytes bulk_area(int side, size_t bytes) {
    return {reinterpret_cast<std::byte*>(this + 1) + side * bytes, bytes};
  }

  static Segment* map(int fd, size_t bytes) {
    const int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (memory == MAP_FAILED) throw_errno("cannot map shared memory");
    return static_cast<Segment*>(memory);
  }
};

size_t ShmTransport::segment_bytes(size_t ring_bytes) { return sizeof(Segment) + 2 * ring_bytes; }

std::unique_ptr<ShmTransport> ShmTransport::create(const platform::SharedFile& file,
                                                   size_t ring_bytes) {
  return std::make_unique<ShmTransport>(file.fd(), ring_bytes, 0, 1);
}

std::unique_ptr<ShmTransport> ShmTransport::attach(const platform::SharedFileName& name,
                                                   size_t ring_bytes) {
  return std::make_unique<ShmTransport>(platform::SharedFile::open(name).get(), ring_bytes, 1, 0);
}

std::unique_ptr<ShmTransport> ShmTransport::loopback() {
  return std::make_unique<ShmTransport>(-1, tuning::ring_bytes(1), 0, 0);
}

ShmTransport::ShmTransport(int fd, size_t ring_bytes, int own_side, int other_side)
    : ring_bytes_(ring_bytes),
      segment_(Segment::map(fd, segment_bytes(ring_bytes))),
      own_(segment_->sides[own_side]),
      other_(segment_->sides[other_side]),
      rings_{RingWriter(own_.outgoing, segment_->bulk_area(own_side, ring_bytes)),
             RingReader(other_.outgoing, segment_->bulk_area(other_side, ring_bytes)),
             other_.asleep} {
  std::random_device random;
  own_.cookie = uint64_t{random()} << 32 | random();
  own_.cookie_address = reinterpret_cast<uint64_t>(&own_.cookie);
  own_.pid = ::getpid();
}

ShmTransport::~ShmTransport() {
  end_exposure();
  ::munmap(segment_, segment_bytes(ring_bytes_));
}

bool ShmTransport::watch(Poller&, bool) { return !own_.asleep.exchange(true); }

void ShmTransport::unwatch() { own_.asleep.store(false, std::memory_order_relaxed); }

bool ShmTransport::shares_core(int core, Time now) {
  own_.last_core.record(core, now);
  return other_.last_core.was_just_on(core, now);
}

uint64_t ShmTransport::exposure_epoch() const {
  return own_.exposure_epoch.load(std::memory_order_relaxed);
}

void ShmTransport::end_exposure() { own_.exposure_epoch.fetch_add(1); }

bool ShmTransport::pull(uint64_t address, uint64_t epoch, Bytes into) {
  if (!can_pull_ || other_.exposure_epoch.load() != epoch) return false;
  uint64_t cookie = 0;
  const bool read = platform::read_process(
      other_.pid, {other_.cookie_address, writable_bytes_of(cookie)}, {address, into});
  // `fetch_add(0)` and not `load`, so that the copy cannot be reordered after this check.
  if (other_.exposure_epoch.fetch_add(0) != epoch) return false;
  can_pull_ = read && cookie == other_.cookie;
  return can_pull_;
}

}  // namespace rankwise
