// The pending requests, under small numbers that JavaScript can index an array with.
#pragma once

#include <memory>
#include <vector>

#include "binding/request.h"

namespace rankwise::binding {

class Tickets {
 public:
  uint32_t add(std::unique_ptr<Request> request) {
    if (free_.empty()) {
      free_.push_back(static_cast<uint32_t>(requests_.size()));
      requests_.emplace_back();
    }
    const uint32_t ticket = request->ticket = free_.back();
    free_.pop_back();
    requests_[ticket] = std::move(request);
    return ticket;
  }

  Request& operator[](uint32_t ticket) const { return *requests_.at(ticket); }

  std::unique_ptr<Request> take(uint32_t ticket) {
    std::unique_ptr<Request> request = std::move(requests_[ticket]);
    free_.push_back(ticket);
    if (free_.size() == requests_.size()) clear();
    return request;
  }

  void clear() {
    requests_.clear();
    free_.clear();
  }

 private:
  std::vector<std::unique_ptr<Request>> requests_;
  std::vector<uint32_t> free_;
};

}  // namespace rankwise::binding
