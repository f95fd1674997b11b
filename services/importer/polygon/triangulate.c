#include "services/importer/polygon/triangulate.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/polygon/outline.h"
#include "shared/base/memory.h"
#include "shared/scene/mesh.h"

/* The two axes along which the face is seen from its front. */
typedef struct {
    int across, up;
} view;

bn_point bn_polygon_area_vector(const bn_point *points, size_t count) {
    bn_point sum = {0};
    for (size_t i = 2; i < count; i++) {
        bn_point part = bn_point_cross(bn_point_between(points[0], points[i - 1]),
                                       bn_point_between(points[0], points[i]));
        for (int axis = 0; axis < 3; axis++) sum.at[axis] += part.at[axis];
    }
    return sum;
}

static view view_of(bn_point front) {
    int axis = fabs(front.at[1]) > fabs(front.at[0]);
    if (fabs(front.at[2]) > fabs(front.at[axis])) axis = 2;
    return front.at[axis] > 0 ? (view){(axis + 1) % 3, (axis + 2) % 3}
                              : (view){(axis + 2) % 3, (axis + 1) % 3};
}

static bn_outline_corner flattened(const bn_point *points, uint32_t index, view v) {
    bn_point p = bn_point_between(points[0], points[index]);
    return (bn_outline_corner){p.at[v.across], p.at[v.up], .index = index};
}

static bool is_convex(const bn_point *points, uint32_t count, view v) {
    for (uint32_t i = 0; i < count; i++) {
        bn_outline_corner a = flattened(points, i, v), b = flattened(points, (i + 1) % count, v),
                          c = flattened(points, (i + 2) % count, v);
        if (bn_turn(&a, &b, &c) <= 0) return false;
    }
    return true;
}

static bool are_in_reach(const bn_point *points, size_t count) {
    bool ok = true;
    for (size_t i = 0; i < 3 * count; i++) ok &= fabs(points[i / 3].at[i % 3]) <= BN_MAX_COORDINATE;
    return ok;
}

static size_t make_fan(uint32_t count, uint32_t (*triangles)[3]) {
    for (uint32_t i = 2; i < count; i++) {
        triangles[i - 2][0] = 0;
        triangles[i - 2][1] = i - 1;
        triangles[i - 2][2] = i;
    }
    return count < 2 ? 0 : count - 2;
}

static void link_ring(bn_outline_corner *ring, size_t count, bool anticlockwise) {
    double area = 0;
    for (size_t i = 2; i < count; i++) area += bn_turn(&ring[0], &ring[i - 1], &ring[i]);
    size_t step = (area >= 0) == anticlockwise ? 1 : count - 1;
    for (size_t i = 0; i < count; i++) {
        ring[i].after = &ring[(i + step) % count];
        ring[i].after->before = &ring[i];
    }
}

/* By a hair, so that it touches neither the outline nor another hole. */
static void shrink_hole(bn_outline_corner *ring, size_t count, double hair) {
    bn_vec2 *steps = bn_alloc(count, sizeof *steps);
    for (size_t i = 0; i < count; i++) {
        bn_vec3 along = bn_unit_or_zero((bn_point){
            {ring[i].after->x - ring[i].before->x, ring[i].after->y - ring[i].before->y}});
        steps[i] = (bn_vec2){along.y, -along.x};
    }
    for (size_t i = 0; i < count; i++) {
        ring[i].x += hair * steps[i].x;
        ring[i].y += hair * steps[i].y;
    }
    free(steps);
}

/* Those that had only the hair's width. */
static size_t drop_slivers(const bn_point *points, uint32_t (*triangles)[3], size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bn_point front = bn_polygon_area_vector(
            (bn_point[]){points[triangles[i][0]], points[triangles[i][1]], points[triangles[i][2]]},
            3);
        if (front.at[0] != 0 || front.at[1] != 0 || front.at[2] != 0)
            memmove(triangles[kept++], triangles[i], sizeof *triangles);
    }
    return kept;
}

size_t bn_triangulate(const bn_point *points, const uint32_t *ends, size_t rings,
                      uint32_t (*triangles)[3]) {
    uint32_t count = ends[rings - 1];
    /* Faulty triangles are dropped later, with a note. */
    if (ends[0] < 3 || count == 3 || !are_in_reach(points, count))
        return make_fan(ends[0], triangles);
    bn_point front = bn_polygon_area_vector(points, ends[0]);
    view v = view_of(front);
    if (rings == 1 && is_convex(points, count, v)) return make_fan(count, triangles);

    bn_outline_corner *corners = bn_alloc(count + 2 * rings, sizeof *corners);
    bn_outline_corner **holes = bn_alloc(rings, sizeof(bn_outline_corner *));
    size_t hole_count = 0;
    for (uint32_t i = 0; i < count; i++) corners[i] = flattened(points, i, v);
    link_ring(corners, ends[0], true);
    for (size_t i = 1; i < rings; i++) {
        if (ends[i] - ends[i - 1] < 3) continue;
        link_ring(holes[hole_count++] = &corners[ends[i - 1]], ends[i] - ends[i - 1], false);
        shrink_hole(&corners[ends[i - 1]], ends[i] - ends[i - 1],
                    1e-9 * sqrtf(bn_length(bn_point_narrow(front))));
    }
    if (hole_count > 0) bn_outline_join_holes(corners, holes, hole_count, corners + count);
    size_t made = bn_outline_clip_ears(corners, triangles);
    free(holes);
    free(corners);
    return drop_slivers(points, triangles, made);
}
