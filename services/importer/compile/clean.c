/* Dropping the triangles that cannot be traced, and mending attributes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/compile/steps.h"

typedef enum { SOUND, MISSING_VERTEX, NOT_A_NUMBER, NO_AREA, VERDICT_COUNT } verdict;

typedef struct {
    bn_raw_mesh *meshes;
    atomic_uint_least64_t dropped[VERDICT_COUNT];
} cleaning;

static bool is_in_reach(bn_vec3 p) {
    return fabsf(p.x) <= BN_MAX_COORDINATE && fabsf(p.y) <= BN_MAX_COORDINATE &&
           fabsf(p.z) <= BN_MAX_COORDINATE;
}

static verdict judge(const bn_raw_mesh *mesh, size_t triangle) {
    for (const uint32_t *corner = &mesh->indices[3 * triangle], *end = corner + 3; corner < end;
         corner++) {
        if (*corner >= mesh->vertex_count) return MISSING_VERTEX;
        if (!is_in_reach(mesh->positions[*corner])) return NOT_A_NUMBER;
    }
    bn_point area = bn_raw_mesh_area_vector(mesh, triangle);
    return area.at[0] == 0 && area.at[1] == 0 && area.at[2] == 0 ? NO_AREA : SOUND;
}

static void drop_triangles(bn_raw_mesh *mesh, cleaning *c) {
    uint64_t counts[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        verdict found = judge(mesh, i);
        if (found == SOUND)
            memmove(&mesh->indices[3 * counts[SOUND]], &mesh->indices[3 * i], 3 * sizeof(uint32_t));
        counts[found]++;
    }
    mesh->triangle_count = (uint32_t)counts[SOUND];
    for (verdict v = 0; v < VERDICT_COUNT; v++) atomic_fetch_add(&c->dropped[v], counts[v]);
}

static bool is_zero(bn_vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; }

/* A normal without a direction takes that of a triangle that it belongs to. */
static void mend_normals(bn_raw_mesh *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->normals[i] = bn_unit_or_zero(bn_point_of(mesh->normals[i]));
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        bn_vec3 *normal = &mesh->normals[mesh->indices[i]];
        if (is_zero(*normal)) *normal = bn_unit_or_zero(bn_raw_mesh_area_vector(mesh, i / 3));
    }
}

/* Without them the renderer follows the UVs, so one bad tangent drops them all. */
static void mend_tangents(bn_raw_mesh *mesh) {
    bool usable = mesh->normals != NULL;
    for (bn_tangent *t = mesh->tangents; usable && t < mesh->tangents + mesh->vertex_count; t++) {
        *t = (bn_tangent){bn_unit_or_zero(bn_point_of(t->direction)), t->sign < 0 ? -1 : 1};
        usable = !is_zero(t->direction);
    }
    if (usable) return;
    free(mesh->tangents);
    mesh->tangents = NULL;
}

static void mend_uvs(bn_vec2 *uvs, size_t count) {
    for (size_t i = 0; uvs && i < count; i++)
        uvs[i] = (bn_vec2){bn_clamp_or(uvs[i].x, -BN_MAX_UV, BN_MAX_UV, 0),
                           bn_clamp_or(uvs[i].y, -BN_MAX_UV, BN_MAX_UV, 0)};
}

/* The lengths that one unit of u and one of v span on a triangle. */
static bn_vec2 uv_spans(const bn_raw_mesh *mesh, size_t triangle) {
    const uint32_t *at = &mesh->indices[3 * triangle];
    const bn_vec2 *uvs = mesh->uvs[0];
    bn_vec3 a = bn_sub(mesh->positions[at[1]], mesh->positions[at[0]]);
    bn_vec3 b = bn_sub(mesh->positions[at[2]], mesh->positions[at[0]]);
    bn_vec2 s = {uvs[at[1]].x - uvs[at[0]].x, uvs[at[1]].y - uvs[at[0]].y};
    bn_vec2 t = {uvs[at[2]].x - uvs[at[0]].x, uvs[at[2]].y - uvs[at[0]].y};
    float uv_area = fabsf(s.x * t.y - s.y * t.x);
    return (bn_vec2){bn_length(bn_add_scaled(bn_scale(a, t.y), b, -s.y)) / uv_area,
                     bn_length(bn_add_scaled(bn_scale(b, s.x), a, -t.x)) / uv_area};
}

/* A finish has a size in metres, so it can follow only UVs that stretch it evenly. */
static float even_uv_length(const bn_raw_mesh *mesh) {
    const float tolerance = 1.25f, share_within = 0.85f;
    const size_t most_triangles = 4096, step = (mesh->triangle_count / most_triangles) | 1;
    double area = 0, uv_area = 0, even_area = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < mesh->triangle_count; i += step) {
            bn_vec2 spans = uv_spans(mesh, i);
            float own = bn_length(bn_point_narrow(bn_raw_mesh_area_vector(mesh, i)));
            if (pass == 0) {
                area += own;
                uv_area += bn_max(own / (spans.x * spans.y), 0);
                continue;
            }
            float mean = (float)sqrt(area / uv_area);
            if (bn_max(spans.x, spans.y) < mean * tolerance &&
                bn_min(spans.x, spans.y) > mean / tolerance)
                even_area += own;
        }
    return even_area > share_within * area ? (float)sqrt(area / uv_area) : 0;
}

static void clean(void *context, size_t index, uint32_t thread) {
    cleaning *c = context;
    bn_raw_mesh *mesh = &c->meshes[index];
    if (mesh->compiled) return;
    drop_triangles(mesh, c);
    bn_raw_mesh_compact(mesh);
    if (mesh->normals) mend_normals(mesh);
    if (mesh->tangents) mend_tangents(mesh);
    mend_uvs(mesh->uvs[0], mesh->vertex_count);
    mend_uvs(mesh->uvs[1], mesh->vertex_count);
    if (mesh->uvs[0]) mesh->uv_length = even_uv_length(mesh);
    bn_mesh view = bn_raw_mesh_view(mesh);
    mesh->box = bn_mesh_bounds(&view);
}

void bn_compile_clean_meshes(bn_compiling *c) {
    static const char *const CAUSES[VERDICT_COUNT] = {
        [MISSING_VERTEX] = "an index out of range",
        [NOT_A_NUMBER] = "a coordinate that is NaN, infinite or too large",
        [NO_AREA] = "no area (degenerate)",
    };
    cleaning work = {c->raw->meshes.items};
    bn_pool_run(c->pool, c->raw->meshes.count, clean, &work);
    for (verdict v = SOUND + 1; v < VERDICT_COUNT; v++) {
        uint64_t count = atomic_load(&work.dropped[v]);
        if (count)
            bn_raw_note(c->raw, "Dropped %" PRIu64 " triangle%s with %s.", count,
                        count == 1 ? "" : "s", CAUSES[v]);
    }
}
