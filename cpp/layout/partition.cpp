#include "layout/partition.hpp"

#include <numeric>
#include <random>

#include "common/parallel.hpp"
#include "common/wide.hpp"

namespace shadowlab {
namespace {

constexpr int kAngles = 12;
constexpr int kItems = 1024;
constexpr int kStarts = 4;
constexpr int kMovesPerMap = 400;

using Floats = std::array<float, kItems>;
using Sides = std::array<float, 4>;  // The greatest x, y, -x and -y.
constexpr float kNowhere = -1e30F;

struct Cluster {
  Rect centres;
  double weight = 0;
  std::span<std::uint32_t> members;

  // Splitting pays where much weight is spread out, and where a cluster is large whatever it
  // weighs.
  [[nodiscard]] double urgency(double least_weight) const {
    return members.size() < 2 ? -1 : glm::length(centres.size()) * std::sqrt(weight + least_weight);
  }
};

// Groups the patches, so that the search handles few items.
std::vector<Cluster> cluster_patches(const std::vector<Patch>& patches,
                                     std::span<const float> weights,
                                     std::span<std::uint32_t> members) {
  const auto make = [&](std::span<std::uint32_t> part) {
    Cluster cluster{{}, 0, part};
    for (const std::uint32_t i : part) {
      cluster.centres.add(dvec2(patches[i].box.centre()));
      cluster.weight += weights[i];
    }
    return cluster;
  };
  std::vector<Cluster> heap{make(members)};
  const auto urgency = [least = heap[0].weight * 1e-5](const Cluster& cluster) {
    return cluster.urgency(least);
  };
  while (heap.size() < kItems && urgency(heap.front()) > 0) {
    std::ranges::pop_heap(heap, {}, urgency);
    const Cluster whole = heap.back();
    heap.pop_back();
    const int axis = static_cast<int>(whole.centres.size().y > whole.centres.size().x);
    const double middle = whole.centres.centre()[axis];
    const auto second =
        std::partition(whole.members.begin(), whole.members.end(),
                       [&](std::uint32_t i) { return patches[i].box.centre()[axis] < middle; });
    const std::size_t split =
        std::clamp<std::size_t>(second - whole.members.begin(), 1, whole.members.size() - 1);
    for (const auto part : {whole.members.first(split), whole.members.subspan(split)}) {
      heap.push_back(make(part));
      std::ranges::push_heap(heap, {}, urgency);
    }
  }
  return heap;
}

dvec2 axis_of(int angle) { return Rectangle::axis_at(kPi / 2 * angle / kAngles); }

// How far each item reaches at each angle, relative to an origin and a scale that suit float32.
// Unused items reach nowhere, so they lie within everything.
struct Items {
  std::array<std::array<Floats, 4>, kAngles> reach;
  Floats weight{};
  int count = 0;
  dvec2 origin{0};
  double scale = 1;

  Items(const std::vector<Patch>& patches, const std::vector<Cluster>& clusters)
      : count(static_cast<int>(clusters.size())) {
    double total = 0;
    Rect all;
    for (const Cluster& cluster : clusters) {
      total += cluster.weight;
      origin += cluster.centres.centre() * cluster.weight;
      all.add(cluster.centres);
    }
    origin /= total;
    scale =
        std::max(largest(all.size()), largest(patches[clusters[0].members[0]].box.size())) + 1e-30;
    for (int i = 0; i < count; ++i) weight[i] = static_cast<float>(clusters[i].weight / total);
    parallel_for(kAngles, 1, [&](std::size_t angle) {
      const Rectangle frame{axis_of(static_cast<int>(angle)), {}};
      const dvec2 centre = frame.around({dvec3(origin, 0), dvec3(origin, 0)}).low;
      for (Floats& side : reach[angle]) side.fill(kNowhere);
      for (int i = 0; i < count; ++i) {
        Rect extent;
        for (const std::uint32_t patch : clusters[i].members)
          extent.add(frame.around(patches[patch].box));
        const dvec4 sides = dvec4(extent.high - centre, centre - extent.low) / scale;
        for (int side = 0; side < 4; ++side)
          reach[angle][side][i] = static_cast<float>(sides[side]);
      }
    });
  }
};

struct Candidate {
  int angle = 0;
  Sides sides{kNowhere, kNowhere, kNowhere, kNowhere};
  Floats cost{};  // For each item, its coarseness if it holds the item, and otherwise kUnheld.

  static constexpr float kUnheld = 1e9F;

  [[nodiscard]] float coarseness() const {
    return std::max(sides[0] + sides[1] + sides[2] + sides[3], 0.0F);
  }

  void price(const Items& items) {
    const auto& reach = items.reach[angle];
    const float own = coarseness();
    const Sides limit = sides;
    for (int i = 0; i < kItems; ++i) {
      const float beyond = std::max(std::max(reach[0][i] - limit[0], reach[1][i] - limit[1]),
                                    std::max(reach[2][i] - limit[2], reach[3][i] - limit[3]));
      cost[i] = beyond <= 0 ? own : kUnheld;
    }
  }

  // Fits tightly around the items for which `chosen` is 0; the others have kNowhere.
  void enclose(const Items& items, const Floats& chosen) {
    for (int side = 0; side < 4; ++side) {
      const Floats& reach = items.reach[angle][side];
      sides[side] = fold(
          kNowhere, [&](int i) { return reach[i] + chosen[i]; },
          [](float a, float b) { return std::max(a, b); });
    }
    price(items);
  }

  // In independent lanes, which the compiler can vectorise without reordering any sum.
  template <class Term, class Combine>
  static float fold(float start, const Term& term, const Combine& combine) {
    constexpr int kLanes = 32;
    std::array<float, kLanes> lanes{};
    lanes.fill(start);
    for (int i = 0; i < kItems; i += kLanes) {
#pragma GCC unroll 1
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = combine(lanes[lane], term(i + lane));
    }
    return std::accumulate(lanes.begin(), lanes.end(), start, combine);
  }
};

// Simulated annealing. A move changes one rectangle, and another then takes on whatever is left
// uncovered, so that every state covers everything.
class Search {
 public:
  Search(const Items& items, int count, unsigned seed)
      : items_(items), state_(count), random_(seed) {
    state_[0].enclose(items_, Floats{});
    for (int i = 1; i < count; ++i) state_[i].price(items_);
    cost_ = total(state_[0], cheapest_without(0, 0));
    const int moves = kMovesPerMap * count;
    for (int move = 0; move < moves; ++move)
      try_move(1 - static_cast<float>(move) / static_cast<float>(moves));
  }

  [[nodiscard]] float cost() const { return cost_; }
  [[nodiscard]] const std::vector<Candidate>& state() const { return state_; }

 private:
  int pick(int count) { return static_cast<int>(random_() % count); }
  float share() { return static_cast<float>(random_() >> 8) * 0x1p-24F; }

  [[nodiscard]] Floats cheapest_without(int first, int second) const {
    Floats cheapest;
    cheapest.fill(Candidate::kUnheld);
    for (int other = 0; other < static_cast<int>(state_.size()); ++other) {
      if (other != first && other != second) lower(cheapest, state_[other].cost);
    }
    return cheapest;
  }
  static void lower(Floats& costs, const Floats& others) {
    for (int i = 0; i < kItems; ++i) costs[i] = std::min(costs[i], others[i]);
  }
  [[nodiscard]] float total(const Candidate& one, const Floats& rest) const {
    return Candidate::fold(
        0, [&](int i) { return items_.weight[i] * std::min(one.cost[i], rest[i]); }, std::plus());
  }
  // The items that this serves best, and if `adopt` those that nothing else holds.
  static Floats served(const Candidate& one, const Floats& rest, bool adopt) {
    Floats chosen;
    const float floor = adopt ? Candidate::kUnheld / 2 : Candidate::kUnheld;
    for (int i = 0; i < kItems; ++i)
      chosen[i] = std::min(one.cost[i], floor) < rest[i] ? 0 : kNowhere;
    return chosen;
  }

  void perturb(Candidate& moved, const Floats& rest, float heat) {
    const int kind = pick(10);
    if (kind == 0 || moved.coarseness() == 0) {
      // Starts afresh around an item, sized from the rectangle that holds it now.
      int item = 0;
      for (float left = share() - items_.weight[0]; left > 0 && item + 1 < items_.count;)
        left -= items_.weight[++item];
      const float half =
          std::min(rest[item], moved.cost[item]) * 0.25F * std::exp2(-4 * share() * share());
      moved.angle = pick(kAngles);
      for (int side = 0; side < 4; ++side)
        moved.sides[side] = items_.reach[moved.angle][side][item] + half * share();
    } else if (kind <= 2) {
      moved.angle =
          (moved.angle + (kind == 1 ? pick(kAngles) : kAngles - 1 + 2 * pick(2))) % kAngles;
      return moved.enclose(items_, served(moved, rest, false));
    } else {
      const int side = pick(4);
      moved.sides[side] += (2 * share() - 1) * moved.coarseness() * (0.05F + 0.3F * heat * share());
    }
    moved.price(items_);
    moved.enclose(items_, served(moved, rest, false));
  }

  SHADOWLAB_WIDE void try_move(float heat) {
    const int count = static_cast<int>(state_.size());
    const int first = pick(count);
    const int second = (first + 1 + pick(count - 1)) % count;
    Floats rest = cheapest_without(first, second);
    Floats rivals = rest;
    // Half the time the moved one keeps what the other holds too, so that it can take it over.
    if (pick(2) == 0) lower(rivals, state_[second].cost);
    Candidate moved = state_[first];
    perturb(moved, rivals, heat);
    lower(rest, moved.cost);
    Candidate adopter = state_[second];
    if (pick(4) == 0) adopter.cost.fill(Candidate::kUnheld);
    adopter.enclose(items_, served(adopter, rest, true));
    const float cost = total(adopter, rest);
    if (cost > cost_ * (1 + 0.06F * heat * heat * share())) return;
    cost_ = cost;
    state_[first] = moved;
    state_[second] = adopter;
  }

  const Items& items_;
  std::vector<Candidate> state_;
  std::mt19937 random_;
  float cost_ = 0;
};

}  // namespace

Partition partition_light_space(const Patches& patches, std::span<const float> weights, int count) {
  std::vector<std::uint32_t> members;
  for (std::uint32_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) members.push_back(i);
  }
  if (members.empty()) return {};
  const std::vector<Cluster> clusters = cluster_patches(patches.list(), weights, members);
  const auto items = std::make_unique<const Items>(patches.list(), clusters);
  std::array<std::unique_ptr<Search>, kStarts> searches;
  parallel_for(kStarts, 1, [&](std::size_t start) {
    searches[start] = std::make_unique<Search>(*items, count, start);
  });
  const Search& best =
      **std::ranges::min_element(searches, {}, [](const auto& search) { return search->cost(); });

  // Float32 only chose the members; their exact extent makes the rectangle.
  Partition partition;
  for (const Candidate& candidate : best.state()) {
    Rectangle rectangle{axis_of(candidate.angle), {}};
    for (int i = 0; i < items->count; ++i) {
      if (candidate.cost[i] == Candidate::kUnheld) continue;
      for (const std::uint32_t patch : clusters[i].members)
        rectangle.extent.add(rectangle.around(patches.list()[patch].box));
    }
    if (!rectangle.extent.empty()) partition.rectangles.push_back(rectangle);
  }
  std::ranges::stable_sort(partition.rectangles, {}, &Rectangle::coarseness);
  partition.rectangles.resize(count, Rectangle(partition.rectangles.back()));
  return partition;
}

}  // namespace shadowlab
