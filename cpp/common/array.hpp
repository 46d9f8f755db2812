// A fixed-size array that is not zeroed first, so the threads that fill it also fault its pages in.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace shadowlab {

// Faulting in small pages costs more than tracing a ray for each pixel that they hold.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kWorthwhile = 4 << 20;
  if (bytes >= kWorthwhile && std::align(kPage, kPage, memory, bytes) != nullptr) {
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
}

template <class T>
class Array {
 public:
  Array() = default;
  explicit Array(std::size_t size) : items_(new T[size]), size_(size) {
    prefer_huge_pages(data(), size * sizeof(T));
  }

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
