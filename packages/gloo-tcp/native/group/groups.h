// An engine's groups by id, and the ids of those that are no more.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "group/group.h"

namespace rankwise {

class Groups {
 public:
  explicit Groups(Runtime& runtime) : runtime_(runtime) {}

  /// Null once it has been closed. Before it is opened it only collects what comes for it.
  Group* find(GroupId id) { return recent_ && recent_->id() == id ? recent_ : look_up(id); }

  bool holds(GroupId id) const { return groups_.contains(id); }

  void close(GroupId id) {
    recent_ = nullptr;
    groups_.erase(id);
    closed_.insert(id);
  }

  std::vector<Group*> all_open() {
    std::vector<Group*> open;
    for (auto& [id, group] : groups_) {
      if (group.is_open()) open.push_back(&group);
    }
    return open;
  }

 private:
  [[gnu::noinline]] Group* look_up(GroupId id) {
    if (const auto entry = groups_.find(id); entry != groups_.end())
      return recent_ = &entry->second;
    if (closed_.contains(id)) return nullptr;
    return recent_ = &groups_.try_emplace(id, id, runtime_).first->second;
  }

  Runtime& runtime_;
  std::unordered_map<GroupId, Group> groups_;
  std::unordered_set<GroupId> closed_;
  Group* recent_ = nullptr;
};

}  // namespace rankwise
