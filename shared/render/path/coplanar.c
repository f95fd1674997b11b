#include "shared/render/path/coplanar.h"

#include <stdlib.h>

enum { MAX_CANDIDATES = 16 };

static const float PARALLEL_COSINE = 0.999f;
/* A back that is meant to be seen beats a front only if its mesh is this many times smaller. */
static const float BACK_HANDICAP = 8;

typedef enum { EMITS, PAINTED, HIDDEN_BACK, ASLANT, ENTERS_OR_SCATTERS, LEAVES_SOLID } precedence;

typedef struct {
    bn_hit hit;
    const bn_material *material;
    bn_surface surface;
    precedence precedence;
    float size;
} candidate;

typedef struct {
    const bn_hit_filter *filter;
    candidate found[MAX_CANDIDATES];
    uint32_t count;
} collection;

static bool collect(void *context, uint32_t span, const bn_hit *hit) {
    collection *c = context;
    if (c->filter && !c->filter->accepts(c->filter->context, span, hit)) return false;
    for (uint32_t i = 0; i < c->count; i++)
        if (c->found[i].hit.part == hit->part && c->found[i].hit.triangle == hit->triangle)
            return false;
    if (c->count < MAX_CANDIDATES) c->found[c->count++].hit = *hit;
    return false;
}

static void describe(candidate *c, const bn_world *world, const bn_ray *ray) {
    c->material = bn_world_material(world, &c->hit);
    bn_surface_at(&c->surface, world->geometry, ray, &c->hit, 0);
    c->size = c->surface.point.part->area * (c->surface.back ? BACK_HANDICAP : 1);
}

/* A surface that only meets the nearest one, as in a corner, stays behind it. */
static precedence precedence_of(const candidate *c, const candidate *nearest) {
    const bn_material *material = c->material;
    if (material->solid_glass) return c->surface.back ? LEAVES_SOLID : ENTERS_OR_SCATTERS;
    if (material->scatters_through) return ENTERS_OR_SCATTERS;
    if (bn_dot(c->surface.facing, nearest->surface.facing) < PARALLEL_COSINE) return ASLANT;
    if (c->surface.back && !material->double_sided) return HIDDEN_BACK;
    return material->emits ? EMITS : PAINTED;
}

static int order(double a, double b) { return (a > b) - (a < b); }

static int compare(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->precedence != b->precedence) return order(a->precedence, b->precedence);
    if (a->size != b->size) return order(a->size, b->size);
    if (a->hit.part != b->hit.part) return order(a->hit.part, b->hit.part);
    if (a->surface.area != b->surface.area) return order(a->surface.area, b->surface.area);
    return order(a->hit.triangle, b->hit.triangle);
}

/* Whether crossing one of the earlier surfaces is crossing this one too. */
static bool is_repeat(const candidate *c, const candidate *earlier, uint32_t count) {
    for (const candidate *other = earlier; other < earlier + count; other++) {
        if (other->material->solid_glass && c->material->solid_glass) return true;
        if (!other->material->solid_glass && !c->material->solid_glass &&
            other->material->passes_diffused && c->material->passes_diffused &&
            bn_same_sheet(other->material, other->surface.back, c->material, c->surface.back))
            return true;
    }
    return false;
}

/* Leaves in `c` those that are within their own and the nearest one's errors of it. */
static void keep_same_place(collection *c, const bn_world *world, const bn_ray *ray) {
    candidate *nearest = c->found;
    for (candidate *other = c->found; other < c->found + c->count; other++) {
        describe(other, world, ray);
        if (other->hit.distance < nearest->hit.distance) nearest = other;
    }
    candidate first = *nearest;
    float reach = first.hit.distance + bn_surface_slack(&first.surface, ray->direction);
    uint32_t kept = 0;
    for (candidate *other = c->found; other < c->found + c->count; other++) {
        other->precedence = precedence_of(other, &first);
        if (other->hit.distance - bn_surface_slack(&other->surface, ray->direction) <= reach)
            c->found[kept++] = *other;
    }
    c->count = kept;
}

void bn_coplanar_find(bn_coplanar *out, const bn_world *world, const bn_span *span,
                      const bn_hit *nearest, const bn_hit_filter *filter) {
    collection c;
    c.filter = filter;
    c.found[0].hit = *nearest;
    c.count = 1;
    bn_span around = {span->ray, bn_max(nearest->distance - nearest->tie_range, span->near),
                      bn_min(nearest->distance + nearest->tie_range, span->far)};
    bn_bvh_blocked(world->geometry->bvh, &around, &(bn_hit_filter){collect, &c});
    keep_same_place(&c, world, &span->ray);
    qsort(c.found, c.count, sizeof *c.found, compare);

    *out = (bn_coplanar){0};
    for (uint32_t i = 0; i < c.count; i++) {
        const candidate *next = &c.found[i];
        out->margin = bn_max(out->margin, next->surface.margin);
        out->end = bn_max(out->end, next->hit.distance +
                                        bn_surface_slack(&next->surface, span->ray.direction));
        if (i > 0 && next->precedence == LEAVES_SOLID) out->touched = next->material;
        if (out->count < BN_MAX_COPLANAR && !is_repeat(next, c.found, i))
            out->hits[out->count++] = next->hit;
    }
}
