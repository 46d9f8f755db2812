// Gives an immutable object a number that no other has, so that caches can key on it.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace shadowlab {

template <class T>
using Held = std::shared_ptr<const T>;

using Id = std::uint64_t;

inline Id new_id() {
  static std::atomic<Id> last = 0;
  return ++last;
}

struct Identified {
  Id id = new_id();
};

}  // namespace shadowlab
