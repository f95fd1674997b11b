#include "shared/render/geometry/bvh.h"

#include <stdio.h>
#include <stdlib.h>

#include "shared/base/memory.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext embree_context;
#define FILTERS_BY_QUERY RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext embree_context;
#define FILTERS_BY_QUERY RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
#endif

struct bn_bvh {
    RTCDevice device;
    RTCScene scene;
};

typedef struct {
    embree_context embree; /* First, so that Embree's pointer to it is one to the query. */
    const bn_hit_filter *filter;
} query;

static uint32_t part_of(uint32_t instance, uint32_t geometry) {
    return instance == RTC_INVALID_GEOMETRY_ID ? geometry : instance;
}

static bn_hit hit_of(const struct RTCHit *hit, float distance) {
    return (bn_hit){part_of(hit->instID[0], hit->geomID), hit->primID, distance,
                    (bn_vec2){hit->u, hit->v}, bn_v3(hit->Ng_x, hit->Ng_y, hit->Ng_z)};
}

/* Only single rays have filters, and a packet of one is laid out like a single ray. */
static void run_filter(const struct RTCFilterFunctionNArguments *call) {
    const bn_hit_filter *filter = ((const query *)call->context)->filter;
    bn_hit hit = hit_of((const struct RTCHit *)call->hit, ((const struct RTCRay *)call->ray)->tfar);
    if (!filter->accepts(filter->context, &hit)) call->valid[0] = 0;
}

#if RTC_VERSION_MAJOR >= 4
#define ARGUMENTS(q)                                                                               \
    {                                                                                              \
        .flags =                                                                                   \
            (q)->filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : RTC_RAY_QUERY_FLAG_NONE,     \
        .feature_mask = RTC_FEATURE_FLAG_ALL, .context = &(q)->embree,                             \
        .filter = (q)->filter ? run_filter : NULL                                                  \
    }

static void start_query(query *q, const bn_hit_filter *filter) {
    rtcInitRayQueryContext(&q->embree);
    q->filter = filter;
}

static void intersect(RTCScene scene, query *q, struct RTCRayHit *ray) {
    rtcIntersect1(scene, ray, &(struct RTCIntersectArguments)ARGUMENTS(q));
}

static void occlude(RTCScene scene, query *q, struct RTCRay *ray) {
    rtcOccluded1(scene, ray, &(struct RTCOccludedArguments)ARGUMENTS(q));
}

static void intersect_packet(RTCScene scene, query *q, const int *valid, struct RTCRayHit16 *rays) {
    struct RTCIntersectArguments arguments = ARGUMENTS(q);
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcIntersect16(valid, scene, rays, &arguments);
}
#else
static void start_query(query *q, const bn_hit_filter *filter) {
    rtcInitIntersectContext(&q->embree);
    q->embree.filter = filter ? run_filter : NULL;
    q->filter = filter;
}

static void intersect(RTCScene scene, query *q, struct RTCRayHit *ray) {
    rtcIntersect1(scene, &q->embree, ray);
}

static void occlude(RTCScene scene, query *q, struct RTCRay *ray) {
    rtcOccluded1(scene, &q->embree, ray);
}

static void intersect_packet(RTCScene scene, query *q, const int *valid, struct RTCRayHit16 *rays) {
    q->embree.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcIntersect16(valid, scene, &q->embree, rays);
}
#endif

static bool explain(enum RTCError error, bn_error *err) {
    if (error == RTC_ERROR_NONE) return true;
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return bn_fail(err, "not enough memory to trace this scene: raise the memory limit");
    if (error == RTC_ERROR_UNSUPPORTED_CPU)
        return bn_fail(err, "Embree does not support this processor");
    return bn_fail(err, "Embree failed with error %d", (int)error);
}

static bn_bvh *create_on(RTCDevice device) {
    bn_bvh *bvh = bn_alloc(1, sizeof *bvh);
    *bvh = (bn_bvh){device, rtcNewScene(device)};
    return bvh;
}

bn_bvh *bn_bvh_create(uint32_t build_threads, bn_error *err) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%u", build_threads);
    RTCDevice device = rtcNewDevice(settings);
    if (device) return create_on(device);
    explain(rtcGetDeviceError(NULL), err);
    return NULL;
}

bn_bvh *bn_bvh_create_beside(const bn_bvh *sibling) {
    rtcRetainDevice(sibling->device);
    return create_on(sibling->device);
}

static void attach(bn_bvh *bvh, uint32_t part, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(bvh->scene, geometry, part);
    rtcReleaseGeometry(geometry);
}

void bn_bvh_add_mesh(bn_bvh *bvh, uint32_t part, const bn_mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(bvh->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->positions, 0, sizeof(bn_vec3), mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices,
                               0, 3 * sizeof(uint32_t), mesh->triangle_count);
    attach(bvh, part, geometry);
}

void bn_bvh_add_instance(bn_bvh *bvh, uint32_t part, const bn_bvh *prototype,
                         const float transform[12]) {
    RTCGeometry geometry = rtcNewGeometry(bvh->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, prototype->scene);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform);
    attach(bvh, part, geometry);
}

bool bn_bvh_build(bn_bvh *bvh, bool compact, bn_error *err) {
    rtcSetSceneFlags(bvh->scene, FILTERS_BY_QUERY | (compact ? RTC_SCENE_FLAG_COMPACT : 0));
    rtcSetSceneBuildQuality(bvh->scene, RTC_BUILD_QUALITY_MEDIUM);
    rtcCommitScene(bvh->scene);
    return explain(rtcGetDeviceError(bvh->device), err);
}

void bn_bvh_destroy(bn_bvh *bvh) {
    if (!bvh) return;
    rtcReleaseScene(bvh->scene);
    rtcReleaseDevice(bvh->device);
    free(bvh);
}

static struct RTCRay ray_of(const bn_span *span) {
    bn_vec3 o = span->ray.origin, d = span->ray.direction;
    return (struct RTCRay){o.x, o.y, o.z, span->near, d.x, d.y, d.z, 0, span->far, UINT32_MAX};
}

bn_hit bn_bvh_nearest(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter) {
    query q;
    start_query(&q, filter);
    struct RTCRayHit ray = {
        ray_of(span), {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    intersect(bvh->scene, &q, &ray);
    return hit_of(&ray.hit, ray.ray.tfar);
}

bool bn_bvh_blocked(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter) {
    query q;
    start_query(&q, filter);
    struct RTCRay ray = ray_of(span);
    occlude(bvh->scene, &q, &ray);
    return ray.tfar < 0;
}

void bn_bvh_nearest_packet(const bn_bvh *bvh, const bn_span spans[BN_PACKET],
                           bn_hit hits[BN_PACKET]) {
    _Alignas(64) int valid[BN_PACKET];
    struct RTCRayHit16 packet = {0};
    struct RTCRay16 *rays = &packet.ray;
    struct RTCHit16 *found = &packet.hit;
    for (int i = 0; i < BN_PACKET; i++) {
        bn_vec3 o = spans[i].ray.origin, d = spans[i].ray.direction;
        valid[i] = spans[i].near <= spans[i].far ? -1 : 0;
        rays->org_x[i] = o.x, rays->org_y[i] = o.y, rays->org_z[i] = o.z;
        rays->dir_x[i] = d.x, rays->dir_y[i] = d.y, rays->dir_z[i] = d.z;
        rays->tnear[i] = spans[i].near, rays->tfar[i] = spans[i].far;
        rays->mask[i] = UINT32_MAX;
        found->geomID[i] = found->instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    }
    query q;
    start_query(&q, NULL);
    intersect_packet(bvh->scene, &q, valid, &packet);
    for (int i = 0; i < BN_PACKET; i++)
        hits[i] = (bn_hit){part_of(found->instID[0][i], found->geomID[i]), found->primID[i],
                           rays->tfar[i], (bn_vec2){found->u[i], found->v[i]},
                           bn_v3(found->Ng_x[i], found->Ng_y[i], found->Ng_z[i])};
}
