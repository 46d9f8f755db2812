#include "sweep/cache.hpp"

namespace shadowlab {

void Cache::make_room(const Stage& stage) {
  std::size_t seen = 0;
  entries_.remove_if(
      [&](const Entry& entry) { return entry.stage == &stage && ++seen >= stage.most_entries; });
}

void Cache::trim() {
  entries_.remove_if([](const Entry& entry) { return entry.owner.expired(); });
  std::size_t total = bytes();
  for (auto entry = entries_.end(); total > budget_ && entry != entries_.begin();) {
    --entry;
    if (entry->step == step_ || entry->value.use_count() > 1) continue;
    total -= entry->bytes;
    entry = entries_.erase(entry);
  }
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
