// An intrusive queue: items are chained through their own `next` and `previous`, so it never
// allocates, and any item can leave at once. The front's `previous` means nothing.
#pragma once

namespace rankwise {

template <class T>
class Fifo {
 public:
  bool empty() const { return !front_; }
  /// Null if it is empty.
  T* front() const { return front_; }

  void push(T& item) {
    item.next = nullptr;
    item.previous = back_;
    (front_ ? back_->next : front_) = &item;
    back_ = &item;
  }

  T& pop() {
    T& item = *front_;
    front_ = item.next;
    return item;
  }

  /// The first item that matches, or null.
  T* find(auto matches) const {
    T* item = front_;
    while (item && !matches(*item)) item = item->next;
    return item;
  }

  void remove(T& item) {
    if (&item == front_) return void(pop());
    item.previous->next = item.next;
    (item.next ? item.next->previous : back_) = item.previous;
  }

 private:
  T *front_ = nullptr, *back_ = nullptr;
};

}  // namespace rankwise
