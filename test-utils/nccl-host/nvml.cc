// A libnvidia-ml.so.1 with what NCCL asks as it maps the machine. The types are those of NCCL's
// nvmlwrap.h.
#include <cstdio>
#include <cstring>
#include <span>

#include "machine.h"

using namespace host;

namespace {

enum Result { kSuccess = 0, kNotSupported = 3, kNotFound = 6 };

// A GPU's index plus one, since a handle is never null.
using Device = long;

struct PciInfo {
  char legacyBusId[16];
  unsigned domain, bus, device, deviceId, subsystemId;
  char busId[32];
};

struct FieldValue {
  unsigned field, scope;
  long long timestamp, latency;
  int type;
  Result result;
  unsigned long long value;
};

constexpr unsigned kNvLinkStateField = 165;
constexpr int kLinkedToSwitch = 2, kPeerToPeerOk = 0;
constexpr unsigned kH100DeviceId = 0x233010de, kH100SubsystemId = 0x16c110de;
constexpr unsigned kPcieGeneration = 5, kPcieLanes = 16;

template <typename T, typename Value>
Result give(T* output, Value value) {
  *output = value;
  return kSuccess;
}

}  // namespace

extern "C" {

Result nvmlInit() { return kSuccess; }
Result nvmlInit_v2() { return kSuccess; }
Result nvmlShutdown() { return kSuccess; }
const char* nvmlErrorString(Result) { return "an error of the stand-in"; }

Result nvmlDeviceGetCount(unsigned* count) { return give(count, kGpus); }
Result nvmlDeviceGetCount_v2(unsigned* count) { return give(count, kGpus); }
Result nvmlDeviceGetHandleByIndex(unsigned index, Device* device) {
  return give(device, index + 1);
}
Result nvmlDeviceGetIndex(Device device, unsigned* index) { return give(index, device - 1); }

Result nvmlDeviceGetHandleByPciBusId(const char* busId, Device* device) {
  unsigned bus;
  if (std::sscanf(busId, "%*x:%x", &bus) != 1 || bus - kFirstBus >= kGpus) return kNotFound;
  return nvmlDeviceGetHandleByIndex(bus - kFirstBus, device);
}

Result nvmlDeviceGetCudaComputeCapability(Device, int* major, int* minor) {
  *major = kComputeCapabilityMajor;
  return give(minor, kComputeCapabilityMinor);
}

Result nvmlDeviceGetPciInfo_v3(Device device, PciInfo* info) {
  const unsigned char bus = kFirstBus + device - 1;
  *info = {.bus = bus, .deviceId = kH100DeviceId, .subsystemId = kH100SubsystemId};
  std::snprintf(info->legacyBusId, sizeof info->legacyBusId, "0000:%02X:00.0", bus);
  std::snprintf(info->busId, sizeof info->busId, "00000000:%02X:00.0", bus);
  return kSuccess;
}

Result nvmlDeviceGetPciInfoExt() { return kNotSupported; }
Result nvmlDeviceGetPcieLinkMaxSpeed() { return kNotSupported; }
Result nvmlDeviceGetCurrPcieLinkGeneration(Device, unsigned* value) {
  return give(value, kPcieGeneration);
}
Result nvmlDeviceGetCurrPcieLinkWidth(Device, unsigned* lanes) { return give(lanes, kPcieLanes); }

Result nvmlDeviceGetP2PStatus(Device, Device, int, int* status) {
  return give(status, kPeerToPeerOk);
}
Result nvmlDeviceGetNvLinkState(Device, unsigned, int* isActive) { return give(isActive, true); }
Result nvmlDeviceGetNvLinkCapability(Device, unsigned, int, unsigned* has) {
  return give(has, true);
}
Result nvmlDeviceGetNvLinkRemoteDeviceType(Device, unsigned, int* type) {
  return give(type, kLinkedToSwitch);
}

// NCCL takes a far end that is on no visible bus for a switch.
Result nvmlDeviceGetNvLinkRemotePciInfo(Device, unsigned, PciInfo* info) {
  return give(info, PciInfo{.legacyBusId = "FFFFFFF:FFFF:FF", .busId = "FFFFFFF:FFFF:FF"});
}

Result nvmlDeviceGetFieldValues(Device, int count, FieldValue* fields) {
  for (FieldValue& field : std::span(fields, count)) {
    field.result = field.field == kNvLinkStateField ? kSuccess : kNotSupported;
    field.value = true;
  }
  return kSuccess;
}

}  // extern "C"
