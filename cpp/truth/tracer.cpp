#include "truth/tracer.hpp"

#if SHADOWLAB_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "common/errors.hpp"
#include "common/parallel.hpp"

namespace shadowlab {
namespace {

// Eight roundings of a float32, relative to the size of the numbers involved.
constexpr double kRounding = 0x1p-21;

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
  const Packet* packet;
  const ShadowRules* rules;

  [[nodiscard]] bool accepts(std::uint32_t triangle, const vec2& weights, unsigned ray) const {
    const Geometry& geometry = tracer->geometry_;
    if (rules != nullptr &&
        (!rules->casters[geometry.mesh_of_triangle[triangle]] ||
         tracer->passes_through(triangle, packet->rays[ray].origin, rules->scale))) {
      return false;
    }
    return geometry.is_solid(triangle, weights);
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
};

Tracer::Tracer(const Geometry& geometry, const dvec3& anchor)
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
  parallel_for(geometry.triangles.size(), kLightWork, [&](std::size_t i) {
    triangles[i] = geometry.area_normal(i) == dvec3(0) ? uvec3(geometry.triangles[i].x)
                                                       : geometry.triangles[i];
  });
  rtcSetGeometryIntersectFilterFunction(mesh.get(), Query::filter);
  rtcSetGeometryOccludedFilterFunction(mesh.get(), Query::filter);
  rtcCommitGeometry(mesh.get());
  rtcAttachGeometry(scene_.get(), mesh.get());
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
  rtcCommitScene(scene_.get());
  check_embree();
}

Hits Tracer::intersect(const Packet& packet, const ShadowRules* rules) const {
  RTCRayHit8 rays{};
  std::fill_n(rays.hit.geomID, kPacketSize, RTC_INVALID_GEOMETRY_ID);
  const Lanes lanes = fill(rays.ray, packet, anchor_);
  Query query{{}, this, &packet, rules};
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

std::array<bool, kPacketSize> Tracer::occluded(const Packet& packet,
                                               const ShadowRules& rules) const {
  RTCRay8 rays{};
  const Lanes lanes = fill(rays, packet, anchor_);
  Query query{{}, this, &packet, &rules};
  trace(lanes.valid.data(), scene_.get(), &query.context, &rays);
  std::array<bool, kPacketSize> blocked{};
  for (int lane = 0; lane < packet.count; ++lane)
    blocked[lane] = lanes.valid[lane] != 0 && rays.tfar[lane] < 0;
  return blocked;
}

double Tracer::resolution_at(const dvec3& point, double scale) const {
  return kRounding * (largest(glm::abs(point - anchor_)) + scale);
}

// Decided in double precision: a ray's own triangle, its neighbours in the same plane and any
// coincident copy of them never block it, at any scale.
bool Tracer::passes_through(std::uint32_t triangle, const dvec3& point, double scale) const {
  const Corners corners = geometry_.corners(triangle);
  const dvec3 normal = geometry_.area_normal(triangle);
  dvec3 magnitude(0);
  for (const dvec3& corner : corners) magnitude = glm::max(magnitude, glm::abs(corner - anchor_));
  // Twice the resolution, because the ray starts one resolution above its surface.
  const double tolerance = kRounding * glm::dot(glm::abs(normal), magnitude) +
                           2 * resolution_at(point, scale) * glm::length(normal);
  return std::abs(glm::dot(point - corners[0], normal)) <= tolerance;
}

std::size_t Tracer::bytes() const {
  constexpr std::size_t kHierarchyBytesPerTriangle = 80;
  return geometry_.triangles.size() * (kHierarchyBytesPerTriangle + sizeof(uvec3)) +
         geometry_.positions.size() * sizeof(vec3);
}

}  // namespace shadowlab
