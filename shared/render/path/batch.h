/* batch.h: a few hundred samples that are traced together, and all that the stages of
 * integrator.h hand each other about them: dense queues of vertices and rays. Vertices are a
 * structure of arrays, so that random numbers and BSDFs run in vector lanes; a vertex's *lane* is
 * its index there.
 * Threads: a batch belongs to one. */
#pragma once

#include "shared/film/job.h"
#include "shared/render/learn/learned.h"
#include "shared/render/learn/record.h"
#include "shared/render/math/sampler.h"
#include "shared/render/path/cursor.h"
#include "shared/render/path/shadow.h"
#include "shared/render/path/terminator.h"

enum {
    BN_BLOCK_SIDE = 4, /* A packet is one sample of each pixel of a square block. */
    BN_PACKET = BN_BLOCK_SIDE * BN_BLOCK_SIDE,
    BN_BATCH_PACKETS = 16,
    BN_BATCH_SAMPLES = BN_BATCH_PACKETS * BN_PACKET,
};

_Static_assert(BN_BATCH_LANES >= BN_BATCH_SAMPLES * 2 * BN_MAX_BRANCHES, "each path has a lane");

/* What all the batches of a job share. */
typedef struct {
    const bn_world *world;
    const bn_job *job;
    bn_camera camera;
    uint32_t bounces, seed;
    bool meter;
    const Bn__Sampling *sensors; /* NULL, unless its grids take the camera's place. */
    const bn_learned *learned;   /* May be NULL. */
    bn_recording *recording;     /* NULL, unless this is training. */
} bn_trace_params;

/* With nothing learned. The result points to its arguments. */
bn_trace_params bn_trace_params_of(const bn_world *world, const Bn__RenderSpec *spec,
                                   const bn_job *job);

/* Blocks are aligned in the picture, so that a packet is the same whatever tile asks for it. */
typedef struct {
    uint32_t x, y; /* Of the block's top left pixel. */
    uint32_t sample;
} bn_packet;

/* A vertex whose BSDF has more lobes than the lanes hold. Scalar code redoes it after a kernel. */
typedef struct {
    uint32_t lane;
    bn_bsdf bsdf;
    bool solid, inside; /* Whether it is on the face of a solid, and the path within that. */
    bn_media beyond;    /* Then, the media on its other side. */
} bn_layered_vertex;

/* A vertex whose light the cache will be given, once its path has ended. */
typedef struct bn_cache_update {
    bn_cache_entry *entry;
    bn_vec3 weight;                  /* The path's, as it arrived. */
    bn_vec3 light[BN_MAX_GROUPS];    /* What the path has found since. */
    struct bn_cache_update *earlier; /* Of the same path. */
} bn_cache_update;

typedef struct {
    uint32_t slot;           /* Of its sample, in the batch's planes. */
    uint32_t halves;         /* Those that are wanted of it. */
    uint32_t pixel, sample;  /* For the sampler. */
    uint32_t bounces;        /* Scatterings so far, but for those on solid glass. */
    uint32_t spare_branches; /* How many more paths it may split into. */
    bn_vec3 throughput;
    bn_vec3 diffuse_share; /* Of the light that leaves its first surface. */
    bool blurred;          /* It has been scattered by a lobe that is not sharp. */
    bool diffused;         /* See cursor.h. */
    bn_cone cone;
    bn_media media;
    float importance;         /* Of a unit of its light, in its pixel; 0 if that is unknown. */
    bn_vertex_record *record; /* In training: of its last vertex, if there was room. */

    /* Of its last vertex. */
    bn_vec3 receiver_normal; /* With which it chose a light. */
    float pdf;               /* Of its ray, for MIS; 0 if no light sample could have given that. */
    /* A sample of the environment would have had this direction with the density of the first, plus
     * the second times the environment's own. */
    float opening_pdf, dome_share;
    const bn_layered_vertex *layered; /* NULL unless it is one. */
    const bn_part *smooth_part;       /* NULL unless rays may dip into it: see terminator.h. */
    bn_vec3 smooth_normal;

    /* For previews: see cache_lookup.h. */
    float first_distance;
    bn_cache_update *update; /* Its latest, if any. */
    bool hidden_from_film;   /* It has its light from the cache, and goes on only to update that. */
} bn_path;

/* Where paths scatter; the fields are those of bn_surface, bn_bsdf and bn_opaque. */
typedef struct {
    uint32_t path[BN_BATCH_LANES], pixel[BN_BATCH_LANES], sample[BN_BATCH_LANES];
    uint32_t cell[BN_BATCH_LANES]; /* Of what has been learned. */
    bn_vectors position, facing;
    bn_floats margin;
    bn_vectors normal, out;
    bn_vectors receiver_normal; /* Zero if it takes light from both sides. */
    bn_vectors diffuse, f0, f90;
    bn_floats alpha, gloss_chance;
    bn_floats carried;  /* The largest part of the throughput, times the albedo. */
    bn_floats survival; /* The chance that a ray leaves it. */
    bn_vectors throughput;
} bn_vertices;

typedef struct {
    /* First, so that every array starts on a cache line. */
    bn_vertices vertices;
    bn_floats u, v;     /* For each vertex: see bn_batch_draw. */
    bn_floats spare[2]; /* Two more, for the choices at a vertex. */
    /* What illuminate and scatter work out for each vertex. */
    bn_vectors direction, weight, reflected, diffuse_share;
    bn_floats pdf;
    bn_floats shadow_numbers; /* For roulette among light samples. */
    bn_target_mixture openings, bright;
    bn_light_sample light_samples[BN_BATCH_LANES];
    /* The result: the planes of group 0, and then the light's of each other group. */
    float planes[BN_PLANE_COUNT + (BN_MAX_GROUPS - 1) * BN_GROUP_PLANES][BN_BATCH_SAMPLES + 16];

    const bn_trace_params *params;
    uint32_t depth; /* Scatterings before the vertices. */
    uint32_t path_count, vertex_count, layered_count, ray_count, update_count;
    bn_path paths[BN_BATCH_LANES];
    uint32_t ray_paths[BN_BATCH_LANES];
    bn_span rays[BN_BATCH_LANES];
    bn_hit hits[BN_BATCH_LANES];
    bn_shadow_queue shadows;
    uint32_t shadow_lanes[BN_BATCH_LANES];
    bn_cell_key cell_keys[BN_BATCH_LANES];
    bn_dome_place dome_places[BN_BATCH_LANES];
    bn_light_choice choices[BN_BATCH_LANES];
    bn_layered_vertex layered[BN_BATCH_LANES];
    bn_cache_update updates[4 * BN_BATCH_SAMPLES];
} bn_batch;

/* What a pair of the sampler's dimensions is for, at each depth. */
typedef enum {
    BN_FOR_PIXEL,
    BN_FOR_LENS,
    BN_FOR_CHOICES,
    BN_FOR_NEARBY_LIGHT,
    BN_FOR_SUN,
    BN_FOR_DOME,
    BN_FOR_DOME_PEAKS,
    BN_FOR_SHADOWS,
    BN_FOR_BOUNCE,
    BN_PURPOSE_COUNT,
} bn_purpose;

/* Fills u and v from the pixel and sample of the first `count` vertices. */
void bn_batch_draw(bn_batch *batch, bn_purpose purpose, uint32_t count);
/* Unstratified numbers, for the choices that few paths have to make. */
bn_rng bn_batch_rng(const bn_batch *batch, const bn_path *path, bn_purpose purpose);
/* Queues a copy of a vertex, for a copy of its path that draws numbers of its own. */
void bn_batch_add_branch(bn_batch *batch, uint32_t lane, uint32_t number);
/* Queues the surface at the cursor as the path's next vertex. */
void bn_batch_add_vertex(bn_batch *batch, bn_path *path, const bn_ray_cursor *cursor);

static inline uint32_t bn_batch_plane(bn_channel channel, uint32_t group) {
    return channel + group * BN_GROUP_PLANES;
}

static inline uint32_t bn_batch_plane_count(const bn_batch *batch) {
    return bn_batch_plane(BN_PLANE_COUNT, bn_job_groups(batch->params->job) - 1);
}

static inline void bn_batch_add(bn_batch *batch, uint32_t plane, uint32_t slot, bn_vec3 value) {
    batch->planes[plane][slot] += value.x;
    batch->planes[plane + 1][slot] += value.y;
    batch->planes[plane + 2][slot] += value.z;
}

static inline bool bn_batch_has_openings(const bn_batch *batch) {
    const bn_learned *learned = batch->params->learned;
    return learned && learned->openings.count > 0 && batch->params->world->lights.environment.dome;
}

static inline bool bn_batch_is_guided(const bn_batch *batch) {
    return batch->params->learned && batch->params->learned->bright.count > 0;
}

/* How many times over a vertex's samples of the environment have its own density in a direction,
 * for which `openings` has the density now. */
static inline float bn_batch_dome_share(const bn_batch *batch, uint32_t lane) {
    bool twice = batch->params->learned->peaked_environment && batch->openings.density[lane] > 0;
    return 1 - batch->openings.total[lane] + (float)twice;
}

/* Whether light that reaches the camera after so many scatterings is wanted of the path. */
static inline bool bn_path_wants(const bn_path *path, uint32_t scatterings) {
    return path->halves & (scatterings <= 1 ? BN_DIRECT_HALF : BN_INDIRECT_HALF);
}

/* Adds such light, which must be wanted, to its channel. A group that the job lacks counts as 0. */
static inline void bn_batch_add_light(bn_batch *batch, bn_path *path, uint32_t scatterings,
                                      bn_vec3 light, uint32_t group) {
    if (group >= batch->params->job->groups) group = 0;
    if (path->record)
        bn_record_light(batch->params->recording, path->record, scatterings > batch->depth,
                        bn_mean(light), group);
    if (scatterings <= 1) {
        bn_channel channel = scatterings ? BN_DIRECT : BN_EMISSION;
        bn_batch_add(batch, bn_batch_plane(channel, group), path->slot, light);
        return;
    }
    for (bn_cache_update *update = path->update; update; update = update->earlier)
        update->light[group] = bn_add(update->light[group], light);
    if (path->hidden_from_film) return;
    bn_batch_add(batch, bn_batch_plane(BN_DIFFUSE, group), path->slot,
                 bn_mul(light, path->diffuse_share));
    bn_batch_add(batch, bn_batch_plane(BN_GLOSSY, group), path->slot,
                 bn_mul(light, bn_sub(bn_splat(1), path->diffuse_share)));
}

/* The state of a ray that leaves the path's vertex by a rough lobe, `through` it or not. */
static inline void bn_path_leave(const bn_path *path, bool through, bn_media *media,
                                 bool *diffused) {
    const bn_layered_vertex *vertex = path->layered;
    bool on_solid = vertex && vertex->solid;
    *media = on_solid && through ? vertex->beyond : path->media;
    /* A ray that one face of frosted glass has bent must be bent back by the next. */
    *diffused = path->diffused || !on_solid || through == vertex->inside;
}

BN_INLINE bn_opaque bn_vertex_lobes(const bn_vertices *vertices, uint32_t lane) {
    return (bn_opaque){bn_get(&vertices->diffuse, lane), bn_get(&vertices->f0, lane),
                       bn_get(&vertices->f90, lane), vertices->alpha[lane],
                       vertices->gloss_chance[lane]};
}

/* For a ray that the shading normal sends under a vertex's triangle: as bn_terminator_emerge. */
static inline float bn_vertex_dip(const bn_batch *batch, uint32_t lane, bn_ray *ray) {
    const bn_path *path = &batch->paths[batch->vertices.path[lane]];
    if (!path->smooth_part || bn_dot(path->smooth_normal, ray->direction) <= 0) return 0;
    return bn_terminator_emerge(batch->params->world, path->smooth_part,
                                bn_get(&batch->vertices.facing, lane), ray);
}

/* As bn_surface_exit. */
BN_INLINE bn_vec3 bn_vertex_exit(const bn_vertices *vertices, uint32_t lane, bn_vec3 direction) {
    bn_vec3 facing = bn_get(&vertices->facing, lane);
    float step = copysignf(vertices->margin[lane], bn_dot(facing, direction));
    return bn_add_scaled(bn_get(&vertices->position, lane), facing, step);
}
