#include "shared/render/geometry/bvh.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/render/geometry/embree.h"

/* Of a hit's distance plus its mesh's reach: more than the distance can be wrong by. */
static const float TIE_SHARE = 0x1p-14f;

bn_tree_entry *bn_bvh_add_tree(bn_bvh *bvh, bn_mesh_tree *tree) {
    bn_tree_entry *entries = bn_alloc(tree->count, sizeof *entries);
    for (uint32_t i = 0; i < tree->count; i++)
        entries[i] = (bn_tree_entry){BN_NO_PART, bn_max_component(tree->meshes[i]->reach)};
    bvh->trees[bvh->tree_count] = tree;
    return bvh->entries[bvh->tree_count++] = entries;
}

void bn_bvh_clear(bn_bvh *bvh) {
    for (uint32_t i = 0; i < bvh->tree_count; i++) {
        bn_mesh_tree_release(bvh->trees[i]);
        free(bvh->entries[i]);
    }
    bvh->tree_count = 0;
}

/* The two nearest hits of one ray so far. */
typedef struct {
    uint32_t part;
    float first, second, tie_range;
} ranking;

static const ranking NO_HITS = {BN_NO_PART, INFINITY, INFINITY, 0};

typedef struct {
    bn_embree_context embree; /* First, so that Embree's pointer to it is one to the query. */
    const bn_tree_entry *entries;
    const bn_hit_filter *filter;
    ranking *rankings; /* By the id of the ray. */
} query;

static bn_tree_entry entry_of(const query *q, uint32_t instance, uint32_t geometry) {
    return q->entries[instance == RTC_INVALID_GEOMETRY_ID ? geometry : instance];
}

/* Returns whether the hit is the nearest so far. The ray is then cut a little behind it rather than
 * at it, so that Embree goes on to report what lies in the same place: no second ray is needed to
 * learn that nothing does. Embree's manual promises only that a filter may shorten a ray; 3.13 and
 * 4.3 honour this too, and the tests of decals fail where it is not. */
static inline bool rank(ranking *hits, bn_tree_entry entry, float *far) {
    if (*far >= hits->first) {
        hits->second = bn_min(hits->second, *far);
        return false;
    }
    *hits = (ranking){entry.part, *far, hits->first, TIE_SHARE * (*far + entry.reach)};
    *far += hits->tie_range;
    return true;
}

static float tie_range_of(const ranking *hits) {
    return hits->second <= hits->first + hits->tie_range ? hits->tie_range : 0;
}

static bn_hit hit_of(uint32_t part, const struct RTCHit *hit, float distance) {
    return (bn_hit){part, hit->primID, distance, (bn_vec2){hit->u, hit->v},
                    bn_v3(hit->Ng_x, hit->Ng_y, hit->Ng_z)};
}

static inline bool counts(const query *q, uint32_t part, const struct RTCHit *hit, float distance) {
    if (part == BN_NO_PART) return false;
    if (!q->filter) return true;
    bn_hit found = hit_of(part, hit, distance);
    return q->filter->accepts(q->filter->context, &found);
}

/* In the next two, a packet of one is laid out like a single ray. */
static void filter_nearest(const struct RTCFilterFunctionNArguments *call) {
    const query *q = (const query *)call->context;
    const struct RTCHit *hit = (const struct RTCHit *)call->hit;
    float *far = &((struct RTCRay *)call->ray)->tfar;
    bn_tree_entry entry = entry_of(q, hit->instID[0], hit->geomID);
    if (!counts(q, entry.part, hit, *far) || !rank(q->rankings, entry, far)) call->valid[0] = 0;
}

static void filter_any(const struct RTCFilterFunctionNArguments *call) {
    const query *q = (const query *)call->context;
    const struct RTCHit *hit = (const struct RTCHit *)call->hit;
    uint32_t part = entry_of(q, hit->instID[0], hit->geomID).part;
    if (!counts(q, part, hit, ((const struct RTCRay *)call->ray)->tfar)) call->valid[0] = 0;
}

/* A packet holds an array for each field of a single ray or hit, in the same order. */
static void *packet_field(void *packet, uint32_t width, size_t offset) {
    return (char *)packet + offset * width;
}

static void filter_packet(const struct RTCFilterFunctionNArguments *call) {
    const query *q = (const query *)call->context;
    uint32_t width = call->N, lanes = 0;
    const uint32_t *instances = packet_field(call->hit, width, offsetof(struct RTCHit, instID));
    const uint32_t *geometries = packet_field(call->hit, width, offsetof(struct RTCHit, geomID));
    const uint32_t *ids = packet_field(call->ray, width, offsetof(struct RTCRay, id));
    float *far = packet_field(call->ray, width, offsetof(struct RTCRay, tfar));
    for (uint32_t i = 0; i < width; i++) lanes |= (uint32_t)(call->valid[i] != 0) << i;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(lanes);
        bn_tree_entry entry = entry_of(q, instances[i], geometries[i]);
        if (entry.part == BN_NO_PART || !rank(&q->rankings[ids[i]], entry, &far[i]))
            call->valid[i] = 0;
    }
}

static struct RTCRay ray_of(const bn_span *span) {
    bn_vec3 o = span->ray.origin, d = span->ray.direction;
    return (struct RTCRay){o.x, o.y, o.z, span->near, d.x, d.y, d.z, 0, span->far, UINT32_MAX};
}

bn_hit bn_bvh_nearest(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter) {
    ranking hits = NO_HITS;
    query q = {.filter = filter, .rankings = &hits};
    struct RTCRayHit ray = {
        ray_of(span), {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    for (uint32_t i = 0; i < bvh->tree_count; i++) {
        q.entries = bvh->entries[i];
        bn_embree_intersect(bvh->trees[i]->scene, &q.embree, filter_nearest, &ray);
    }
    bn_hit hit = hit_of(hits.part, &ray.hit, hits.first);
    hit.tie_range = tie_range_of(&hits);
    return hit;
}

bool bn_bvh_blocked(const bn_bvh *bvh, const bn_span *span, const bn_hit_filter *filter) {
    query q = {.filter = filter};
    struct RTCRay ray = ray_of(span);
    for (uint32_t i = 0; i < bvh->tree_count && ray.tfar >= 0; i++) {
        q.entries = bvh->entries[i];
        bn_embree_occlude(bvh->trees[i]->scene, &q.embree, filter_any, &ray);
    }
    return ray.tfar < 0;
}

void bn_bvh_nearest_packet(const bn_bvh *bvh, const bn_span spans[BN_PACKET],
                           bn_hit hits[BN_PACKET]) {
    _Alignas(64) int valid[BN_PACKET];
    ranking rankings[BN_PACKET];
    struct RTCRayHit16 packet = {0};
    struct RTCRay16 *rays = &packet.ray;
    struct RTCHit16 *found = &packet.hit;
    for (uint32_t i = 0; i < BN_PACKET; i++) {
        bn_vec3 o = spans[i].ray.origin, d = spans[i].ray.direction;
        valid[i] = spans[i].near <= spans[i].far ? -1 : 0;
        rays->org_x[i] = o.x, rays->org_y[i] = o.y, rays->org_z[i] = o.z;
        rays->dir_x[i] = d.x, rays->dir_y[i] = d.y, rays->dir_z[i] = d.z;
        rays->tnear[i] = spans[i].near, rays->tfar[i] = spans[i].far;
        rays->mask[i] = UINT32_MAX;
        rays->id[i] = i;
        found->geomID[i] = found->instID[0][i] = RTC_INVALID_GEOMETRY_ID;
        rankings[i] = NO_HITS;
    }
    query q = {.rankings = rankings};
    for (uint32_t i = 0; i < bvh->tree_count; i++) {
        q.entries = bvh->entries[i];
        bn_embree_intersect_packet(bvh->trees[i]->scene, &q.embree, filter_packet, valid, &packet);
    }
    for (int i = 0; i < BN_PACKET; i++)
        hits[i] = (bn_hit){rankings[i].part,
                           found->primID[i],
                           rankings[i].first,
                           (bn_vec2){found->u[i], found->v[i]},
                           bn_v3(found->Ng_x[i], found->Ng_y[i], found->Ng_z[i]),
                           tie_range_of(&rankings[i])};
}
