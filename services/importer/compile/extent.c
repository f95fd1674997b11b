#include "services/importer/compile/extent.h"

#include <stdlib.h>

enum { SLICES = 64, MAX_NARROWINGS = 3 };

/* Past this many vertices of turned objects, their boxes have to do. */
static const size_t MAX_VERTICES_MEASURED = 200000000;

/* A part is the subject if it has `share` of the area, and the whole is `times` as large. */
static const struct {
    double share;
    float times;
} DOMINANT[] = {{0.95, 4}, {0.3, 20}};

static const bn_extent NOTHING = {{{INFINITY, INFINITY, INFINITY}},
                                  {{-INFINITY, -INFINITY, -INFINITY}}};

static void widen(bn_extent *extent, bn_point point) {
    for (int axis = 0; axis < 3; axis++) {
        if (point.at[axis] < extent->low.at[axis]) extent->low.at[axis] = point.at[axis];
        if (point.at[axis] > extent->high.at[axis]) extent->high.at[axis] = point.at[axis];
    }
}

static bool contains(bn_extent extent, bn_point point) {
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= point.at[axis] >= extent.low.at[axis] && point.at[axis] <= extent.high.at[axis];
    return inside;
}

static bn_point placed(const bn_placement *placement, bn_vec3 position) {
    return bn_affine_point(&placement->transform, bn_point_of(position));
}

static bn_extent placed_box(const bn_placement *placement, const bn_raw_mesh *mesh) {
    bn_extent own = {bn_point_of(mesh->box.low), bn_point_of(mesh->box.high)}, result = NOTHING;
    for (int corner = 0; corner < 8; corner++)
        widen(&result, bn_affine_point(&placement->transform, bn_extent_corner(own, corner)));
    return result;
}

static bool keeps_the_axes(const bn_affine *a) {
    int entries = 0;
    for (int i = 0; i < 9; i++) entries += a->m[i / 3][i % 3] != 0;
    return entries == 3;
}

/* One vertex of each object goes first, so that most boxes then lie inside what is known. */
bn_extent bn_extent_of_scene(const bn_raw_scene *raw) {
    const bn_placement *first = raw->placements.items, *end = first + raw->placements.count;
    bn_extent extent = NOTHING;
    for (const bn_placement *p = first; p < end; p++)
        widen(&extent, placed(p, raw->meshes.items[p->mesh].positions[0]));
    size_t measured = 0;
    for (const bn_placement *p = first; p < end; p++) {
        const bn_raw_mesh *mesh = &raw->meshes.items[p->mesh];
        bn_extent box = placed_box(p, mesh);
        if (contains(extent, box.low) && contains(extent, box.high)) continue;
        if (keeps_the_axes(&p->transform) || measured > MAX_VERTICES_MEASURED) {
            widen(&extent, box.low);
            widen(&extent, box.high);
            continue;
        }
        for (size_t i = 0; i < mesh->vertex_count; i++)
            widen(&extent, placed(p, mesh->positions[i]));
        measured += mesh->vertex_count;
    }
    return extent;
}

/* What has its centre in a region, and how that is spread along each axis. */
typedef struct {
    bn_extent region;
    bn_subject found;
    double area[3][SLICES];
    uint64_t occupied[3]; /* A bit for each slice. */
} survey;

static int slice_of(const survey *s, int axis, bn_point point) {
    double low = s->region.low.at[axis], width = s->region.high.at[axis] - low;
    return (int)bn_clamp((float)((point.at[axis] - low) / width * SLICES), 0, SLICES - 1);
}

/* `front` is its area as seen along each axis. */
static void add_piece(survey *s, bn_extent piece, bn_point front, bool two_sided) {
    bn_point centre = bn_extent_centre(piece);
    if (!contains(s->region, centre)) return;
    double area = fabs(front.at[0]) + fabs(front.at[1]) + fabs(front.at[2]);
    widen(&s->found.extent, piece.low);
    widen(&s->found.extent, piece.high);
    s->found.area += area;
    for (int axis = 0; axis < 3; axis++) {
        int low = slice_of(s, axis, piece.low), high = slice_of(s, axis, piece.high);
        s->occupied[axis] |= UINT64_MAX << low & UINT64_MAX >> (SLICES - 1 - high);
        s->area[axis][slice_of(s, axis, centre)] += area;
        for (int side = 0; side < 2; side++)
            if (two_sided || (front.at[axis] > 0) == side)
                s->found.facing[axis][side] += fabs(front.at[axis]);
    }
}

static void add_triangles(survey *s, const bn_placement *p, const bn_raw_mesh *mesh,
                          bool two_sided) {
    bool mirrored = bn_affine_determinant(&p->transform) < 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        bn_point corners[3];
        bn_extent piece = NOTHING;
        for (int k = 0; k < 3; k++)
            widen(&piece, corners[k] = placed(p, mesh->positions[mesh->indices[3 * i + k]]));
        bn_point twice_front = bn_point_cross(bn_point_between(corners[0], corners[1 + mirrored]),
                                              bn_point_between(corners[0], corners[2 - mirrored]));
        add_piece(s, piece, twice_front, two_sided);
    }
}

/* A mesh that is placed again counts as its box from then on, which bounds the work. */
static survey take_survey(const bn_raw_scene *raw, bn_extent region, bool by_triangles) {
    survey s = {region, {NOTHING}};
    bool *seen = bn_alloc(raw->meshes.count, sizeof *seen);
    for (size_t i = 0; i < raw->placements.count; i++) {
        const bn_placement *p = &raw->placements.items[i];
        const bn_raw_mesh *mesh = &raw->meshes.items[p->mesh];
        if (by_triangles && !seen[p->mesh]) {
            add_triangles(&s, p, mesh,
                          raw->materials.items[p->material]->double_sided ||
                              raw->options->two_sided);
        } else {
            bn_extent box = placed_box(p, mesh);
            bn_vec3 size = bn_extent_size(box);
            add_piece(
                &s, box,
                (bn_point){{2.0 * size.y * size.z, 2.0 * size.z * size.x, 2.0 * size.x * size.y}},
                true);
        }
        seen[p->mesh] = true;
    }
    free(seen);
    return s;
}

/* On each axis, the unbroken run of slices that has most area. */
static bn_extent densest_part(const survey *s) {
    bn_extent part = s->region;
    for (int axis = 0; axis < 3; axis++) {
        double low = s->region.low.at[axis], step = (s->region.high.at[axis] - low) / SLICES;
        double area = 0, most = 0;
        for (int slice = 0, start = 0; slice < SLICES; slice++) {
            area += s->area[axis][slice];
            if (!(s->occupied[axis] >> slice & 1)) {
                start = slice + 1;
                area = 0;
            } else if (area >= most) {
                most = area;
                part.low.at[axis] = low + (start - 0.5) * step;
                part.high.at[axis] = low + (slice + 1.5) * step;
            }
        }
    }
    return part;
}

static float diagonal(bn_extent extent) { return bn_length(bn_extent_size(extent)); }

static bool dominates(const bn_subject *part, const bn_subject *whole) {
    for (size_t i = 0; i < BN_COUNT(DOMINANT); i++)
        if (part->area > DOMINANT[i].share * whole->area &&
            diagonal(whole->extent) > DOMINANT[i].times * diagonal(part->extent))
            return true;
    return false;
}

bn_subject bn_subject_of_scene(const bn_raw_scene *raw, bn_extent whole, bool by_triangles) {
    survey best = take_survey(raw, whole, by_triangles);
    best.found.extent = whole;
    for (int i = 0; i < MAX_NARROWINGS; i++) {
        bn_extent region = densest_part(&best);
        if (2 * diagonal(region) > diagonal(best.found.extent)) break;
        survey part = take_survey(raw, region, by_triangles);
        if (!dominates(&part.found, &best.found)) break;
        best = part;
        best.found.has_strays = true;
    }
    return best.found;
}
