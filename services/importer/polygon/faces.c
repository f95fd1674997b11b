#include "services/importer/polygon/faces.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/polygon/triangulate.h"
#include "shared/base/color.h"

static const float CREASE_DEG = 45; /* Made-up normals keep sharper edges than this. */

/* Nearer to 0 than this, floats are exact enough as they are. */
static const double FAR_FROM_ORIGIN = 1024;

void bn_vertices_add_srgb(bn_vertices *vertices, bn_vec3 srgb) {
    bn_vec3 linear = bn_v3(bn_srgb_decode(srgb.x), bn_srgb_decode(srgb.y), bn_srgb_decode(srgb.z));
    BN_LIST_APPEND(vertices->colors, bn_vertex_color_of(linear, 1));
}

void bn_vertices_free(bn_vertices *v) {
    void *arrays[] = {v->positions.items, v->normals.items, v->uvs.items,
                      v->colors.items,    v->poses,         v->latest};
    for (size_t i = 0; i < BN_COUNT(arrays); i++) free(arrays[i]);
    *v = (bn_vertices){0};
}

void bn_faces_free(bn_faces *faces) {
    free(faces->corners.items);
    free(faces->rings.items);
    *faces = (bn_faces){0};
}

static uint32_t ring_start(const bn_faces *faces, size_t ring) {
    return ring ? faces->rings.items[ring - 1].end : 0;
}

static bool end_ring(bn_raw_scene *raw, bn_faces *faces, bn_ring ring, bn_error *err) {
    uint32_t start = ring_start(faces, faces->rings.count), count = ring.end - start;
    if (count < 3) {
        faces->corners.count = start;
        bn_raw_note(raw, BN_NOTE_POINTS_AND_LINES);
        return true;
    }
    BN_LIST_APPEND(faces->rings, ring);
    return bn_raw_expect_triangles(raw, ring.is_hole ? count + 2 : count - 2, err);
}

bool bn_faces_end_face(bn_raw_scene *raw, bn_faces *faces, uint32_t smoothing_group,
                       bn_error *err) {
    return end_ring(raw, faces, (bn_ring){(uint32_t)faces->corners.count, smoothing_group}, err);
}

bool bn_faces_end_hole(bn_raw_scene *raw, bn_faces *faces, bn_error *err) {
    return end_ring(raw, faces, (bn_ring){(uint32_t)faces->corners.count, 0, true}, err);
}

static bn_point posed(const bn_vertices *vertices, uint32_t index) {
    bn_point position = vertices->positions.items[index];
    return vertices->poses ? bn_affine_point(&vertices->poses[index], position) : position;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A median, since a model at survey coordinates may have a marker at 0; and a round one, so that
 * meshes that meet are likely to share it. */
static void choose_origin(bn_vertices *vertices) {
    enum { SAMPLES = 63, STEP = 64 };
    size_t count = vertices->positions.count;
    for (int axis = 0; count > 0 && axis < 3; axis++) {
        double samples[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++) {
            samples[i] = posed(vertices, (uint32_t)(i * count / SAMPLES)).at[axis];
            if (!(fabs(samples[i]) <= BN_MAX_COORDINATE)) samples[i] = 0;
        }
        qsort(samples, SAMPLES, sizeof *samples, ascending);
        double median = samples[SAMPLES / 2],
               spread = samples[3 * SAMPLES / 4] - samples[SAMPLES / 4];
        if (fabs(median) > fmax(FAR_FROM_ORIGIN, 4 * spread))
            vertices->origin.at[axis] = STEP * round(median / STEP);
    }
}

/* Faces that share a made-up normal at one position. */
typedef struct {
    uint32_t position, group;
    uint32_t next; /* Another at the same position, or BN_NO_INDEX. */
} smooth_fan;

typedef struct {
    bn_faces *faces;
    bn_vertices *vertices;
    bool has_normals, has_uvs, has_colors;
    size_t given_normals; /* The made-up ones follow them, one for each fan. */
    BN_LIST(smooth_fan) fans;
    BN_LIST(bn_corner) sources; /* Of the mesh's vertices. */
    BN_LIST(uint32_t) indices;

    /* Of the face in hand. */
    BN_LIST(bn_point) points;
    BN_LIST(uint32_t) ends;
} finishing;

/* Adds a face's normal to the first fan that it continues, or starts one. Returns its index. */
static uint32_t made_up_normal(finishing *f, uint32_t position, uint32_t group, bn_vec3 face) {
    enum { MAX_FANS_TRIED = 32 };
    bn_vertices *v = f->vertices;
    uint32_t first = v->latest[position];
    if (first >= f->fans.count || f->fans.items[first].position != position) first = BN_NO_INDEX;
    for (uint32_t i = first, tried = 0; group && i != BN_NO_INDEX && tried++ < MAX_FANS_TRIED;
         i = f->fans.items[i].next) {
        bn_vec3 *sum = &v->normals.items[f->given_normals + i];
        if (f->fans.items[i].group != group ||
            bn_dot(*sum, face) < cosf(bn_radians(CREASE_DEG)) * bn_length(*sum) * (1 - 1e-5f))
            continue;
        *sum = bn_add(*sum, face);
        return (uint32_t)f->given_normals + i;
    }
    v->latest[position] = (uint32_t)f->fans.count;
    BN_LIST_APPEND(f->fans, ((smooth_fan){position, group, first}));
    BN_LIST_APPEND(v->normals, face);
    return (uint32_t)v->normals.count - 1;
}

/* Gathers the face that starts at ring `first`, and returns its corners. */
static bn_corner *take_face(finishing *f, size_t first) {
    const bn_faces *faces = f->faces;
    uint32_t start = ring_start(faces, first);
    f->points.count = f->ends.count = 0;
    for (size_t i = first; i < faces->rings.count && (i == first || faces->rings.items[i].is_hole);
         i++)
        BN_LIST_APPEND(f->ends, faces->rings.items[i].end - start);
    bn_corner *corners = &faces->corners.items[start];
    for (size_t i = 0; i < f->ends.items[f->ends.count - 1]; i++) {
        bool known = corners[i].position != BN_NO_INDEX;
        BN_LIST_APPEND(f->points, known ? f->vertices->positions.items[corners[i].position]
                                        : ((bn_point){{NAN}}));
    }
    return corners;
}

static void make_up_normals(finishing *f) {
    for (size_t ring = 0; ring < f->faces->rings.count; ring += f->ends.count) {
        bn_corner *corners = take_face(f, ring);
        bn_vec3 normal = bn_unit_or_zero(bn_polygon_area_vector(f->points.items, f->ends.items[0]));
        for (bn_corner *c = corners; c < corners + f->points.count; c++)
            if (c->normal == BN_NO_INDEX && c->position != BN_NO_INDEX)
                c->normal = made_up_normal(f, c->position,
                                           f->faces->rings.items[ring].smoothing_group, normal);
    }
}

static bool keep_in_range(uint32_t *index, size_t count) {
    if (*index >= count) *index = BN_NO_INDEX;
    return *index != BN_NO_INDEX;
}

static void check_corners(finishing *f) {
    const bn_vertices *v = f->vertices;
    bool lacks_normals = false;
    for (size_t i = 0; i < f->faces->corners.count; i++) {
        bn_corner *c = &f->faces->corners.items[i];
        keep_in_range(&c->position, v->positions.count);
        f->has_normals |= keep_in_range(&c->normal, v->normals.count);
        f->has_uvs |= keep_in_range(&c->uv, v->uvs.count);
        f->has_colors |= keep_in_range(&c->color, v->colors.count);
        lacks_normals |= c->normal == BN_NO_INDEX;
    }
    for (size_t i = 0; i < f->faces->rings.count; i++)
        f->has_normals |= f->faces->rings.items[i].smoothing_group != 0;
    if (f->has_normals && lacks_normals) make_up_normals(f);
}

/* Remembering one vertex for each position finds most repeats, and welding the rest. */
static uint32_t vertex_for(finishing *f, bn_corner corner) {
    if (corner.position == BN_NO_INDEX) return BN_NO_INDEX;
    uint32_t *latest = &f->vertices->latest[corner.position];
    if (*latest < f->sources.count &&
        memcmp(&f->sources.items[*latest], &corner, sizeof corner) == 0)
        return *latest;
    BN_LIST_APPEND(f->sources, corner);
    return *latest = (uint32_t)f->sources.count - 1;
}

static void make_triangles(finishing *f) {
    uint32_t(*triangles)[3] = NULL;
    size_t capacity = 0;
    for (size_t ring = 0; ring < f->faces->rings.count; ring += f->ends.count) {
        const bn_corner *corners = take_face(f, ring);
        triangles = bn_reserve(triangles, &capacity, f->points.count + 2 * f->ends.count,
                               sizeof *triangles);
        size_t count = bn_triangulate(f->points.items, f->ends.items, f->ends.count, triangles);
        for (size_t i = 0; i < 3 * count; i++) {
            uint32_t vertex = vertex_for(f, corners[triangles[i / 3][i % 3]]);
            BN_LIST_APPEND(f->indices, vertex);
        }
    }
    free(triangles);
}

static bn_raw_mesh make_mesh(const finishing *f) {
    const bn_vertices *v = f->vertices;
    size_t count = f->sources.count;
    bn_raw_mesh mesh = {
        .vertex_count = (uint32_t)count,
        .triangle_count = (uint32_t)(f->indices.count / 3),
        .indices = f->indices.items,
        .positions = bn_alloc(count, sizeof(bn_vec3)),
        .normals = f->has_normals ? bn_alloc(count, sizeof(bn_vec3)) : NULL,
        .uvs = {f->has_uvs ? bn_alloc(count, sizeof(bn_vec2)) : NULL},
        .colors = f->has_colors ? bn_alloc(count, sizeof(bn_vertex_color)) : NULL,
        .needs_welding = true,
        .origin = v->origin,
    };
    for (size_t i = 0; i < count; i++) {
        bn_corner c = f->sources.items[i];
        mesh.positions[i] = bn_point_narrow(bn_point_between(v->origin, posed(v, c.position)));
        if (mesh.normals) mesh.normals[i] = v->normals.items[c.normal];
        if (mesh.normals && v->poses)
            mesh.normals[i] = bn_affine_normal(&v->poses[c.position], mesh.normals[i]);
        if (c.uv != BN_NO_INDEX && mesh.uvs[0])
            mesh.uvs[0][i] = (bn_vec2){v->uvs.items[c.uv].x, 1 - v->uvs.items[c.uv].y};
        if (mesh.colors)
            mesh.colors[i] = c.color == BN_NO_INDEX ? bn_vertex_color_of(bn_splat(1), 1)
                                                    : v->colors.items[c.color];
    }
    return mesh;
}

uint32_t bn_faces_finish(bn_raw_scene *raw, bn_faces *faces, bn_vertices *vertices) {
    if (!vertices->latest) {
        vertices->latest = bn_alloc(vertices->positions.count, sizeof *vertices->latest);
        choose_origin(vertices);
    }
    finishing f = {faces, vertices, .given_normals = vertices->normals.count};
    check_corners(&f);
    make_triangles(&f);
    bn_faces_free(faces);
    uint32_t index = bn_raw_add_mesh(raw, make_mesh(&f));
    vertices->normals.count = f.given_normals;
    free(f.fans.items);
    free(f.sources.items);
    free(f.points.items);
    free(f.ends.items);
    return index;
}
