#include "sweep/pipeline.hpp"
#include "truth/gather.hpp"

namespace shadowlab {
namespace {

constexpr Stage kTracer{"tracer", 16};
constexpr Stage kCasters{"casters", 16};
constexpr Stage kReceivers{"receivers", 12};
constexpr Stage kSeen{"points", 12};
constexpr Stage kPatches{"patches", 12};
constexpr Stage kMask{"mask", 4};
constexpr Stage kTruth{"truth", 12};

}  // namespace

const Tracer& HostStages::tracer() {
  if (!tracer_) {
    const int octave = std::ilogb(scene.scale());
    tracer_ = cached(kTracer, std::tuple{scene.geometry->id, scene.anchor(), octave},
                     [&] { return Tracer(*scene.geometry, scene.anchor(), std::exp2(octave)); });
  }
  return *tracer_;
}

const Receivers& HostStages::receivers() {
  if (!receivers_) {
    receivers_ = cached(kReceivers, std::pair{scene.geometry->id, scene.camera},
                        [&] { return trace_receivers(scene, tracer()); });
  }
  return *receivers_;
}

const Points& HostStages::seen() {
  if (!seen_) {
    seen_ = cached(kSeen, std::pair{receivers().id, light},
                   [&] { return gather_points(scene, light, receivers()); });
  }
  return *seen_;
}

void HostStages::probe(std::span<const dvec3> positions, std::span<const dvec3> normals) {
  probe(std::make_shared<Points>(gather_points(scene, light, tracer(), positions, normals)));
}

void HostStages::probe(Held<Points> points) {
  probes_ = std::move(points);
  truth_ = nullptr;
}

Held<Mask> HostStages::mask(const std::vector<std::uint8_t>& pixels) {
  if (pixels.empty()) return nullptr;
  return cached(kMask, pixels, [&] { return Mask{{}, pixels}; });
}

const Truth& HostStages::truth() {
  if (!truth_)
    truth_ =
        cached(kTruth, points().id, [&] { return trace_truth(scene, light, tracer(), points()); });
  return *truth_;
}

View HostStages::view() {
  if (!patches_) {
    casters_ = cached(kCasters, std::pair{scene.geometry->id, light.casters},
                      [&] { return Casters(*scene.geometry, light.casters); });
    patches_ = cached(kPatches, seen().id, [&] { return Patches(scene.camera, light, seen()); });
  }
  return {scene, light, *casters_, *patches_, receivers().visible_depths};
}

}  // namespace shadowlab
