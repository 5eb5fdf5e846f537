// An intrusive queue: items are chained through their own `next`, so it never allocates.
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
    T* const before = find([&item](const T& each) { return each.next == &item; });
    before->next = item.next;
    if (back_ == &item) back_ = before;
  }

 private:
  T *front_ = nullptr, *back_ = nullptr;
};

}  // namespace rankwise
