// A fixed-size array that is not zeroed first, so the threads that fill it also fault its pages in.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace shadowlab {

template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size) : items_(new T[size]), size_(size) {}

  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] T* data() { return items_.get(); }
  [[nodiscard]] const T* data() const { return items_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::unique_ptr<T[]> items_;
  std::size_t size_ = 0;
};

template <class... Containers>
std::size_t bytes_of(const Containers&... containers) {
  return ((containers.size() * sizeof(*containers.data())) + ...);
}

}  // namespace shadowlab
