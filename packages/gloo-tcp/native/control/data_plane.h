// A group's data plane as the engine sees it: its hooks, and the reports that it posts back.
//
// Reports are queued, so that a data plane never waits for the engine's lock, and may report from a
// hook or with its own locks held.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/failure.h"

namespace rankwise {

/// Bytes for the data plane of one member, or from it.
struct PlaneMessage {
  int rank;
  std::string bytes;
};

class DataPlane : rankwise_control {
 public:
  struct Reports {
    std::vector<uint32_t> finished;
    std::vector<PlaneMessage> messages;
    std::optional<std::string> error;
    bool closed = false;
  };

  /// `on_report` is called on any thread. It is told whether the report is only of a job's end.
  DataPlane(const rankwise_data_plane& hooks, std::function<void(bool)> on_report)
      : rankwise_control{sizeof(rankwise_control), on_finished, on_send, on_failed, on_closed},
        name(hooks.name),
        hooks_(hooks),
        on_report_(std::move(on_report)) {
    hooks_.attach(hooks_.context, this);
  }
  ~DataPlane() { hooks_.release(hooks_.context); }

  bool checks_calls() const { return hooks_.checks_calls; }
  bool is_aborted() const { return is_aborted_; }

  void start(uint32_t job) { hooks_.start(hooks_.context, job); }
  void receive(int from, const std::string& bytes) {
    hooks_.receive(hooks_.context, from, bytes.data(), bytes.size());
  }
  void halt(const Verdict& verdict) { hooks_.halt(hooks_.context, &verdict); }
  void abort() {
    if (!std::exchange(is_aborted_, true)) hooks_.abort(hooks_.context);
  }
  void close() { hooks_.close(hooks_.context); }
  bool takes_callers_thread() const { return hooks_.progress; }
  void progress(bool is_last) { hooks_.progress(hooks_.context, is_last); }
  bool needs(int member) { return hooks_.needs && hooks_.needs(hooks_.context, member); }

  Reports take_reports() {
    const std::lock_guard lock(mutex_);
    return std::exchange(reports_, {});
  }

  const std::string name;

 private:
  static void report(rankwise_control* control, bool is_job, auto add) noexcept {
    auto& self = *static_cast<DataPlane*>(control);
    // Held to the end, since the engine may free this as soon as it has taken `closed`.
    const std::lock_guard lock(self.mutex_);
    add(self.reports_);
    self.on_report_(is_job);
  }

  static void on_finished(rankwise_control* control, uint32_t job) {
    report(control, true, [&](Reports& reports) { reports.finished.push_back(job); });
  }
  static void on_send(rankwise_control* control, int32_t to, const void* bytes, size_t count) {
    const auto* const text = static_cast<const char*>(bytes);
    report(control, false,
           [&](Reports& reports) { reports.messages.push_back({to, {text, text + count}}); });
  }
  static void on_failed(rankwise_control* control, const char* message) {
    report(control, false, [&](Reports& reports) {
      if (!reports.error) reports.error = message ? message : "";
    });
  }
  static void on_closed(rankwise_control* control) {
    report(control, false, [](Reports& reports) { reports.closed = true; });
  }

  const rankwise_data_plane hooks_;
  const std::function<void(bool)> on_report_;
  bool is_aborted_ = false;
  std::mutex mutex_;
  Reports reports_;
};

}  // namespace rankwise
