/* Hits come in any order, which does for sheets. The faces of solids are put by, and gone
 * through in order if nothing has stopped the ray. */
#include "shared/render/path/shadow.h"

#include "shared/base/memory.h"
#include "shared/render/path/coplanar.h"

enum { MAX_SHEETS = 64, MAX_FACES = 64 };

static const float PARALLEL_COSINE = 0.999f;

typedef struct {
    const bn_material *material;
    float distance;
    bool back;
} sheet;

typedef struct {
    const bn_world *world;
    const bn_shadow_ray *ray;
    bn_vec3 left;
    uint32_t sheet_count, face_count;
    sheet sheets[MAX_SHEETS]; /* Those that took some light, so that none takes it twice. */
    bn_hit faces[MAX_FACES];  /* Nearest first. */
} shadow;

static bool stops_at_sheet(shadow *s, const bn_material *material, const bn_hit *hit) {
    const bn_ray *ray = &s->ray->span.ray;
    bn_surface surface;
    bn_surface_at(&surface, s->world->geometry, ray, hit, 0);
    float slack = 2 * bn_surface_slack(&surface, ray->direction);
    for (const sheet *other = s->sheets; other < s->sheets + s->sheet_count; other++)
        if (fabsf(other->distance - hit->distance) <= slack &&
            bn_same_sheet(other->material, other->back, material, surface.back))
            return false;
    bn_boundary boundary = {.unbent =
                                s->ray->diffused && bn_material_is_clear(material, &surface.point)};
    bn_bsdf bsdf;
    bn_material_bsdf(material, &surface, bn_negate(ray->direction), &boundary, &bsdf);
    if (bsdf.openness < 1 && s->sheet_count < MAX_SHEETS)
        s->sheets[s->sheet_count++] = (sheet){material, hit->distance, surface.back};
    s->left = bn_mul(s->left, bsdf.clear);
    return bn_is_black(s->left);
}

static bool stops_at_face(shadow *s, const bn_hit *hit) {
    if (s->face_count == MAX_FACES) return true;
    uint32_t at = s->face_count++;
    for (; at > 0 && s->faces[at - 1].distance > hit->distance; at--)
        s->faces[at] = s->faces[at - 1];
    s->faces[at] = *hit;
    return false;
}

static bool is_opaque(const bn_material *material, const bn_shadow_ray *ray) {
    if (!ray->diffused) return !material->solid_glass && !material->see_through;
    return !material->solid_glass && !material->passes_diffused && !material->casts_no_shadow;
}

static bool stops_shadow(void *context, uint32_t span, const bn_hit *hit) {
    shadow *s = context;
    const bn_material *material = bn_world_material(s->world, hit);
    if (is_opaque(material, s->ray)) return true;
    if (material->casts_no_shadow && s->ray->diffused) return false;
    return material->solid_glass ? stops_at_face(s, hit) : stops_at_sheet(s, material, hit);
}

/* Takes the faces from *next on that lie in one place, as coplanar.h does: an entry comes first. */
static bn_solid_face next_face(const shadow *s, uint32_t *next, bn_surface *surface) {
    const bn_ray *ray = &s->ray->span.ray;
    const bn_hit *first = &s->faces[(*next)++];
    bn_surface_at(surface, s->world->geometry, ray, first, 0);
    bn_solid_face face = {bn_world_material(s->world, first), surface->back};
    float end = first->distance + 2 * bn_surface_slack(surface, ray->direction);
    for (; *next < s->face_count && s->faces[*next].distance <= end; ++*next) {
        const bn_material *material = bn_world_material(s->world, &s->faces[*next]);
        bn_surface other;
        bn_surface_at(&other, s->world->geometry, ray, &s->faces[*next], 0);
        if (other.back && !face.leaving) face.touched = material;
        if (other.back || !face.leaving) continue;
        face = (bn_solid_face){material, false, face.material};
        *surface = other;
    }
    return face;
}

/* Parallel faces are combined by the adding method: `returned` is what those so far send back of
 * light that goes the other way. */
static bn_vec3 through_faces(const shadow *s, bn_shadow_ray *ray) {
    bn_vec3 left = s->left, returned = {0}, facing = {0}, out = bn_negate(ray->span.ray.direction);
    float since = ray->span.near;
    for (uint32_t next = 0; next < s->face_count;) {
        float distance = s->faces[next].distance;
        bn_vec3 kept = bn_media_transmittance(&ray->media, distance - since);
        since = distance;

        bn_surface surface;
        bn_solid_face face = next_face(s, &next, &surface);
        bn_media media = ray->media;
        bool unbent = ray->diffused && bn_material_is_clear(face.material, &surface.point);
        bn_boundary boundary =
            bn_media_cross(&media, face, unbent, bn_dot(surface.facing, out), &ray->media);
        bn_bsdf bsdf;
        bn_material_bsdf(face.material, &surface, out, &boundary, &bsdf);

        bool parallel = ray->adds_reflections && bn_dot(facing, surface.facing) > PARALLEL_COSINE;
        returned = parallel ? bn_mul(returned, bn_mul(kept, kept)) : bn_splat(0);
        bn_vec3 reflected = bn_lowest(bsdf.glossy_albedo, bn_splat(1));
        bn_vec3 passing = bn_ratio(bsdf.clear, bn_sub(bn_splat(1), bn_mul(returned, reflected)));
        left = bn_mul(left, bn_mul(kept, passing));
        returned = bn_add(reflected, bn_mul(returned, bn_mul(passing, bsdf.clear)));
        facing = surface.facing;
    }
    /* A ray that never leaves a solid has entered a mesh that is not closed. */
    if (ray->span.far == INFINITY) return left;
    return bn_mul(left, bn_media_transmittance(&ray->media, ray->span.far - since));
}

/* `layers` has all that lies on the ray's way, or is NULL. */
static bn_vec3 transmittance(const bn_world *world, bn_shadow_ray *ray,
                             const bn_shadow_layers *layers) {
    shadow s;
    s.world = world;
    s.ray = ray;
    s.left = bn_splat(1);
    s.sheet_count = s.face_count = 0;
    bool blocked = !layers && bn_bvh_blocked(world->geometry->bvh, &ray->span,
                                             &(bn_hit_filter){stops_shadow, &s});
    for (uint32_t i = 0; layers && !blocked && i < layers->count; i++)
        blocked = stops_shadow(&s, 0, &layers->hits[i]);
    if (blocked) return bn_splat(0);
    return s.face_count + ray->media.count > 0 ? through_faces(&s, ray) : s.left;
}

bn_vec3 bn_shadow_transmittance(const bn_world *world, bn_shadow_ray *ray) {
    return transmittance(world, ray, NULL);
}

typedef struct {
    const bn_world *world;
    bn_shadow_queue *queue;
} casting;

static bool is_overfull(const bn_shadow_layers *layers) {
    return layers->count > BN_COUNT(layers->hits);
}

static bool stops_or_is_kept(void *context, uint32_t span, const bn_hit *hit) {
    const casting *c = context;
    if (is_opaque(bn_world_material(c->world, hit), &c->queue->rays[span])) return true;
    bn_shadow_layers *layers = &c->queue->layers[span];
    layers->count++;
    if (!is_overfull(layers)) layers->hits[layers->count - 1] = *hit;
    return is_overfull(layers);
}

void bn_shadow_queue_cast(bn_shadow_queue *queue, const bn_world *world) {
    for (uint32_t i = 0; i < queue->count; i++) {
        queue->spans[i] = queue->rays[i].span;
        queue->layers[i].count = 0;
    }
    bn_bvh_find_blocked(world->geometry->bvh, queue->spans, queue->count,
                        &(bn_hit_filter){stops_or_is_kept, &(casting){world, queue}},
                        queue->blocked);
    for (uint32_t i = 0; i < queue->count; i++) {
        const bn_shadow_layers *layers = &queue->layers[i];
        queue->shares[i] = bn_splat(!queue->blocked[i]);
        if (is_overfull(layers))
            queue->shares[i] = transmittance(world, &queue->rays[i], NULL);
        else if (layers->count + queue->rays[i].media.count > 0 && !queue->blocked[i])
            queue->shares[i] = transmittance(world, &queue->rays[i], layers);
    }
}
