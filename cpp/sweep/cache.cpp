#include "sweep/cache.hpp"

#include <malloc.h>

#include <algorithm>

namespace shadowlab {
namespace {

constexpr std::size_t kWorthReturning = std::size_t{4} << 20;

}  // namespace

void Cache::make_room(const Stage& stage) {
  const auto latest = std::ranges::find(entries_, &stage, &Entry::stage);
  const std::size_t expected = latest == entries_.end() ? 0 : latest->bytes;
  std::size_t seen = 0;
  entries_.remove_if(
      [&](const Entry& entry) { return entry.stage == &stage && ++seen >= stage.most_entries; });
  trim(expected);
}

void Cache::trim(std::size_t spare) {
  entries_.remove_if([](const Entry& entry) { return entry.owner.expired(); });
  const std::size_t before = bytes();
  std::size_t total = before;
  for (auto entry = entries_.end(); total + spare > budget_ && entry != entries_.begin();) {
    --entry;
    if (entry->step == step_ || entry->value.use_count() > 1) continue;
    total -= entry->bytes;
    entry = entries_.erase(entry);
  }
  // glibc keeps freed blocks of up to 32 MiB, and maps of changing sizes seldom fit them again.
  if (before - total >= kWorthReturning) malloc_trim(0);
}

void Cache::drop_filtered() {
  entries_.remove_if([](const Entry& entry) { return entry.stage->from_filter; });
}

std::size_t Cache::bytes() const {
  std::size_t total = 0;
  for (const Entry& entry : entries_) total += entry.bytes;
  return total;
}

}  // namespace shadowlab
