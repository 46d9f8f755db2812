#include "truth/tracer.hpp"

#if SHADOWLAB_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <mutex>

#include "common/errors.hpp"
#include "common/parallel.hpp"

namespace shadowlab {
namespace {

// Eight roundings of a float32, relative to the size of the numbers involved.
constexpr double kRounding = 0x1p-21;
constexpr double kDoubleRounding = 0x1p-48;

#if SHADOWLAB_EMBREE_MAJOR >= 4
using Context = RTCRayQueryContext;

void trace(const int* valid, RTCScene scene, Context* context, RTCRayHit8* rays) {
  rtcInitRayQueryContext(context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  arguments.context = context;
  rtcIntersect8(valid, scene, rays, &arguments);
}

void trace(const int* valid, RTCScene scene, Context* context, RTCRay8* rays) {
  rtcInitRayQueryContext(context);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  arguments.context = context;
  rtcOccluded8(valid, scene, rays, &arguments);
}
#else
using Context = RTCIntersectContext;

void trace(const int* valid, RTCScene scene, Context* context, RTCRayHit8* rays) {
  rtcInitIntersectContext(context);
  context->flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcIntersect8(valid, scene, context, rays);
}

void trace(const int* valid, RTCScene scene, Context* context, RTCRay8* rays) {
  rtcInitIntersectContext(context);
  context->flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcOccluded8(valid, scene, context, rays);
}
#endif

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice(nullptr);
  if (shared == nullptr) throw DeviceError("Embree could not start on this processor");
  return shared;
}

void check_embree() {
  const RTCError error = rtcGetDeviceError(device());
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (error != RTC_ERROR_NONE) throw DeviceError(text("Embree failed with error ", error));
}

Box box_from(const dvec3& anchor, const Corners& corners) {
  Box box;
  for (const dvec3& corner : corners) box.add(corner - anchor);
  return box;
}

// Rounding the far corners of a ground plane to float32 would move its near part visibly.
bool is_huge(const Box& box, double scale) {
  const double nearest = largest(glm::abs(glm::clamp(dvec3(0), box.low, box.high)));
  return largest(box.size()) > 256 * (nearest + scale);
}

struct alignas(32) Lanes {
  std::array<int, kPacketSize> valid{};
};

Lanes fill(RTCRay8& rays, const Packet& packet, const dvec3& anchor) {
  Lanes lanes;
  for (int lane = 0; lane < packet.count; ++lane) {
    const vec3 origin(packet.rays[lane].origin - anchor);
    const vec3 direction(packet.rays[lane].direction);
    rays.org_x[lane] = origin.x;
    rays.org_y[lane] = origin.y;
    rays.org_z[lane] = origin.z;
    rays.dir_x[lane] = direction.x;
    rays.dir_y[lane] = direction.y;
    rays.dir_z[lane] = direction.z;
    rays.tfar[lane] = static_cast<float>(packet.lengths[lane]);
    rays.mask[lane] = ~0U;
    rays.id[lane] = lane;
    lanes.valid[lane] = packet.lengths[lane] > 0 ? -1 : 0;
  }
  return lanes;
}

}  // namespace

// Embree hands the context to the filter, so what follows it in memory comes along.
struct Tracer::Query {
  Context context;
  const Tracer* tracer;
  const Ray* exact_rays;
  const ShadowRules* rules;
  mutable std::uint32_t last_accepted = kNoTriangle;

  [[nodiscard]] bool accepts(std::uint32_t triangle, const vec2& weights, unsigned ray,
                             double rounding = kRounding) const {
    const Geometry& geometry = tracer->geometry_;
    if (rules != nullptr &&
        (!rules->casters[geometry.mesh_of_triangle[triangle]] ||
         tracer->passes_through(triangle, exact_rays[ray].origin, rules->scale, rounding))) {
      return false;
    }
    if (!geometry.is_solid(triangle, weights)) return false;
    last_accepted = triangle;
    return true;
  }

  static void filter(const RTCFilterFunctionNArguments* arguments) {
    const auto* query = reinterpret_cast<const Query*>(arguments->context);
    const unsigned count = arguments->N;
    RTCHitN* hits = arguments->hit;
    for (unsigned lane = 0; lane < count; ++lane) {
      if (arguments->valid[lane] != 0 &&
          !query->accepts(RTCHitN_primID(hits, count, lane),
                          {RTCHitN_u(hits, count, lane), RTCHitN_v(hits, count, lane)},
                          RTCRayN_id(arguments->ray, count, lane))) {
        arguments->valid[lane] = 0;
      }
    }
  }

  // Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
  [[nodiscard]] std::optional<Hit> exact_hit(std::uint32_t triangle, unsigned index, float length,
                                             double rounding = kDoubleRounding) const {
    const Ray& ray = exact_rays[index];
    const auto [first, second, third] = tracer->geometry_.corners(triangle);
    const dvec3 p = glm::cross(ray.direction, third - first);
    const dvec3 q = glm::cross(ray.origin - first, second - first);
    const dvec3 found = dvec3(glm::dot(ray.origin - first, p), glm::dot(ray.direction, q),
                              glm::dot(third - first, q)) /
                        glm::dot(second - first, p);
    // Neighbours overlap a little, so that no ray slips between them.
    const bool inside =
        std::min({found.x, found.y, 1 - found.x - found.y}) >= -16 * kDoubleRounding;
    if (!(inside && found.z > 0 && found.z < length && accepts(triangle, found, index, rounding)))
      return std::nullopt;
    return Hit{triangle, static_cast<float>(found.z), found};
  }

  template <class Arguments, class Report>
  static void each_exact_hit(const Arguments* arguments, RTCRayN* rays, const Report& report) {
    const auto* query = reinterpret_cast<const Query*>(arguments->context);
    const std::uint32_t triangle = query->tracer->huge_[arguments->primID];
    for (unsigned lane = 0; lane < arguments->N; ++lane) {
      if (arguments->valid[lane] == 0) continue;
      float& length = RTCRayN_tfar(rays, arguments->N, lane);
      if (const auto hit = query->exact_hit(triangle, RTCRayN_id(rays, arguments->N, lane), length))
        length = report(lane, *hit);
    }
  }

  static void intersect_huge(const RTCIntersectFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    RTCHitN* hits = RTCRayHitN_HitN(arguments->rayhit, count);
    each_exact_hit(arguments, RTCRayHitN_RayN(arguments->rayhit, count),
                   [&](unsigned lane, const Hit& hit) {
                     RTCHitN_geomID(hits, count, lane) = arguments->geomID;
                     RTCHitN_primID(hits, count, lane) = hit.triangle;
                     RTCHitN_u(hits, count, lane) = hit.weights.x;
                     RTCHitN_v(hits, count, lane) = hit.weights.y;
                     return hit.distance;
                   });
  }

  static void occlude_huge(const RTCOccludedFunctionNArguments* arguments) {
    each_exact_hit(arguments, arguments->ray, [](unsigned /*lane*/, const Hit& /*hit*/) {
      return -std::numeric_limits<float>::infinity();
    });
  }

  static void bound_huge(const RTCBoundsFunctionArguments* arguments) {
    const auto* tracer = static_cast<const Tracer*>(arguments->geometryUserPtr);
    const Box box =
        box_from(tracer->anchor_, tracer->geometry_.corners(tracer->huge_[arguments->primID]));
    const Box padded = box.grown(dvec3(kRounding * largest(box.size())));
    const vec3 low(padded.low);
    const vec3 high(padded.high);
    *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  }
};

Tracer::Tracer(const Geometry& geometry, const dvec3& anchor, double scale)
    : geometry_(geometry), anchor_(anchor), scene_(rtcNewScene(device()), rtcReleaseScene) {
  const std::shared_ptr<RTCGeometryTy> mesh(rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE),
                                            rtcReleaseGeometry);
  auto* positions = static_cast<vec3*>(rtcSetNewGeometryBuffer(mesh.get(), RTC_BUFFER_TYPE_VERTEX,
                                                               0, RTC_FORMAT_FLOAT3, sizeof(vec3),
                                                               geometry.positions.size()));
  auto* triangles = static_cast<uvec3*>(rtcSetNewGeometryBuffer(mesh.get(), RTC_BUFFER_TYPE_INDEX,
                                                                0, RTC_FORMAT_UINT3, sizeof(uvec3),
                                                                geometry.triangles.size()));
  check_embree();
  parallel_for(geometry.positions.size(), kLightWork,
               [&](std::size_t i) { positions[i] = geometry.positions[i] - anchor; });
  // Rounding can give a degenerate triangle some area, but it would still have no normal.
  std::mutex huge_mutex;
  parallel_for(geometry.triangles.size(), kLightWork, [&](std::size_t i) {
    const bool degenerate = geometry.area_normal(i) == dvec3(0);
    const bool huge = !degenerate && is_huge(box_from(anchor, geometry.corners(i)), scale);
    triangles[i] = degenerate || huge ? uvec3(geometry.triangles[i].x) : geometry.triangles[i];
    if (!huge) return;
    const std::scoped_lock lock(huge_mutex);
    huge_.push_back(static_cast<std::uint32_t>(i));
  });
  rtcSetGeometryIntersectFilterFunction(mesh.get(), Query::filter);
  rtcSetGeometryOccludedFilterFunction(mesh.get(), Query::filter);
  rtcCommitGeometry(mesh.get());
  rtcAttachGeometry(scene_.get(), mesh.get());
  if (!huge_.empty()) attach_huge_triangles();
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
  rtcCommitScene(scene_.get());
  check_embree();
}

void Tracer::attach_huge_triangles() {
  std::ranges::sort(huge_);
  const std::shared_ptr<RTCGeometryTy> exact(rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_USER),
                                             rtcReleaseGeometry);
  rtcSetGeometryUserPrimitiveCount(exact.get(), huge_.size());
  rtcSetGeometryUserData(exact.get(), this);  // Read only while the constructor commits the scene.
  rtcSetGeometryBoundsFunction(exact.get(), Query::bound_huge, nullptr);
  rtcSetGeometryIntersectFunction(exact.get(), Query::intersect_huge);
  rtcSetGeometryOccludedFunction(exact.get(), Query::occlude_huge);
  rtcCommitGeometry(exact.get());
  rtcAttachGeometry(scene_.get(), exact.get());
}

Hits Tracer::intersect(const Packet& packet, const ShadowRules* rules) const {
  RTCRayHit8 rays{};
  std::fill_n(rays.hit.geomID, kPacketSize, RTC_INVALID_GEOMETRY_ID);
  const Lanes lanes = fill(rays.ray, packet, anchor_);
  Query query{{}, this, packet.rays.data(), rules};
  trace(lanes.valid.data(), scene_.get(), &query.context, &rays);
  Hits hits;
  for (int lane = 0; lane < kPacketSize; ++lane) {
    const bool missed = rays.hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID;
    hits[lane] = {missed ? kNoTriangle : rays.hit.primID[lane],
                  rays.ray.tfar[lane],
                  {rays.hit.u[lane], rays.hit.v[lane]}};
  }
  return hits;
}

std::array<bool, kPacketSize> Tracer::occluded(const Packet& packet, const ShadowRules& rules,
                                               std::uint32_t& last_blocker) const {
  Query query{{}, this, packet.rays.data(), &rules};
  std::array<bool, kPacketSize> blocked{};
  int known = 0;
  while (
      last_blocker != kNoTriangle && known < packet.count &&
      query.exact_hit(last_blocker, known, static_cast<float>(packet.lengths[known]), kRounding)) {
    blocked[known++] = true;
  }
  if (known == packet.count) return blocked;

  RTCRay8 rays{};
  Lanes lanes = fill(rays, packet, anchor_);
  std::fill_n(lanes.valid.begin(), known, 0);
  trace(lanes.valid.data(), scene_.get(), &query.context, &rays);
  for (int lane = known; lane < packet.count; ++lane)
    blocked[lane] = lanes.valid[lane] != 0 && rays.tfar[lane] < 0;
  last_blocker = query.last_accepted;
  return blocked;
}

double Tracer::resolution_at(const dvec3& point, double scale) const {
  return kRounding * (largest(glm::abs(point - anchor_)) + scale);
}

// Decided in double precision: a ray's own triangle, its neighbours in the same plane and any
// coincident copy of them never block it, at any scale.
bool Tracer::passes_through(std::uint32_t triangle, const dvec3& point, double scale,
                            double rounding) const {
  const Corners corners = geometry_.corners(triangle);
  const dvec3 normal = geometry_.area_normal(triangle);
  dvec3 magnitude(0);
  for (const dvec3& corner : corners) magnitude = glm::max(magnitude, glm::abs(corner - anchor_));
  // Twice the resolution, because the ray starts one resolution above its surface.
  const double tolerance = rounding * glm::dot(glm::abs(normal), magnitude) +
                           2 * resolution_at(point, scale) * glm::length(normal);
  return std::abs(glm::dot(point - corners[0], normal)) <= tolerance;
}

std::size_t Tracer::bytes() const {
  constexpr std::size_t kHierarchyBytesPerTriangle = 80;
  return geometry_.triangles.size() * (kHierarchyBytesPerTriangle + sizeof(uvec3)) +
         geometry_.positions.size() * sizeof(vec3);
}

}  // namespace shadowlab
