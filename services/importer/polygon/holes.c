/* From each hole's rightmost corner a ray goes right, and the slit runs to a corner that can be
 * seen from there, on or before the edge that it hits (Eberly, "Triangulation by Ear Clipping"). */
#include <math.h>
#include <stdlib.h>

#include "services/importer/input/list.h"
#include "services/importer/polygon/outline.h"

enum { MAX_BANDS = 128 };

typedef bn_outline_corner corner;

/* The ring so far in level bands, each listing the corners whose next edge touches it. */
typedef struct {
    BN_LIST(corner *) lists[MAX_BANDS];
    int count;
    double bottom, top;
} bands;

static int band_at(const bands *b, double y) {
    return (int)fmin(fmax((y - b->bottom) / (b->top - b->bottom) * b->count, 0), b->count - 1);
}

static void add_edges(bands *b, corner *from, const corner *to) {
    do {
        int last = band_at(b, fmax(from->y, from->after->y));
        for (int i = band_at(b, fmin(from->y, from->after->y)); i <= last; i++)
            BN_LIST_APPEND(b->lists[i], from);
        from = from->after;
    } while (from != to);
}

/* The nearest edge to the right of `from` that has the inside towards it, and where it is hit. */
static corner *edge_to_the_right(const bands *b, const corner *from, corner *hit) {
    corner *nearest = NULL;
    *hit = (corner){INFINITY, from->y};
    int band = band_at(b, from->y);
    for (size_t i = 0; i < b->lists[band].count; i++) {
        corner *low = b->lists[band].items[i], *high = low->after;
        if (low->y > from->y || high->y < from->y || low->y == high->y) continue;
        double x = high->y == from->y
                       ? high->x
                       : low->x + (from->y - low->y) / (high->y - low->y) * (high->x - low->x);
        if (x < from->x || x >= hit->x) continue;
        hit->x = x;
        nearest = low;
    }
    return nearest;
}

/* Whether a line from the corner to `target` starts inside the polygon. */
static bool opens_towards(const corner *c, const corner *target) {
    bool left_of_last = bn_turn(c->before, c, target) >= 0,
         left_of_next = bn_turn(c, c->after, target) >= 0;
    return bn_turn(c->before, c, c->after) > 0 ? left_of_last && left_of_next
                                               : left_of_last || left_of_next;
}

static corner *visible_corner(const bands *b, const corner *from) {
    corner hit, *edge = edge_to_the_right(b, from, &hit);
    if (!edge) return NULL;
    corner *end = edge->y == from->y || (edge->after->y != from->y && edge->x > edge->after->x)
                      ? edge
                      : edge->after;
    bool above = end->y > from->y;
    const corner *const view[3] = {from, above ? &hit : end, above ? end : &hit};

    /* Of the corners in that triangle, none can hide the one that is closest to the ray in angle.
     */
    corner *best = end;
    double least_slope = INFINITY;
    for (int band = band_at(b, fmin(from->y, end->y)); band <= band_at(b, fmax(from->y, end->y));
         band++)
        for (size_t i = 0; i < b->lists[band].count; i++) {
            corner *c = b->lists[band].items[i];
            if (c->x < from->x || c->x > fmax(end->x, hit.x) || !bn_triangle_holds(view, c))
                continue;
            bool touches = bn_same_place(c, from);
            double slope = touches ? 0 : fabs(c->y - from->y) / (c->x - from->x);
            bool better = slope < least_slope || (slope == least_slope && c->x <= best->x);
            if (!better || !opens_towards(c, touches ? from->after : from)) continue;
            best = c;
            least_slope = slope;
        }
    return best;
}

static void link_corners(corner *a, corner *b) {
    a->after = b;
    b->before = a;
}

static corner *rightmost(corner *ring) {
    corner *best = ring;
    for (corner *c = ring->after; c != ring; c = c->after)
        if (c->x > best->x) best = c;
    return best;
}

static int from_the_right(const void *a, const void *b) {
    const corner *p = *(corner *const *)a, *q = *(corner *const *)b;
    return (p->x < q->x) - (p->x > q->x) ?: (p > q) - (p < q);
}

void bn_outline_join_holes(corner *outline, corner **holes, size_t count, corner *spare) {
    bands b = {.count = count < MAX_BANDS ? (int)count : MAX_BANDS, outline->y, outline->y};
    for (const corner *c = outline->after; c != outline; c = c->after) {
        b.bottom = fmin(b.bottom, c->y);
        b.top = fmax(b.top, c->y);
    }
    add_edges(&b, outline, outline);
    for (size_t i = 0; i < count; i++) holes[i] = rightmost(holes[i]);
    qsort(holes, count, sizeof(corner *), from_the_right);

    for (size_t i = 0; i < count; i++) {
        corner *hole = holes[i], *outer = visible_corner(&b, hole);
        if (!outer) continue;
        /* The copies start the slit's two edges, so every edge that is in a band stays as it is. */
        corner *way_in = spare++, *way_out = spare++;
        *way_in = *outer;
        *way_out = *hole;
        link_corners(outer->before, way_in);
        link_corners(hole->before, way_out);
        link_corners(way_in, hole);
        link_corners(way_out, outer);
        add_edges(&b, way_in, outer);
    }
    for (int i = 0; i < b.count; i++) free(b.lists[i].items);
}
