/* An ear is a corner that turns left, with no other corner in its triangle. Only those that do not
 * turn left can be in the way, so they are kept in a tree of boxes; and clipping an ear changes
 * only its neighbours, so only they are tried again. */
#include <math.h>
#include <stdlib.h>

#include "services/importer/input/list.h"
#include "services/importer/polygon/outline.h"

enum { LEAF_SIZE = 4 };

typedef bn_outline_corner corner;

typedef struct {
    double left, bottom, right, top;
} box;

typedef struct {
    uint32_t key; /* Its place along a Morton curve. */
    const corner *at;
} obstacle;

typedef struct {
    BN_LIST(obstacle) obstacles;
    box *boxes;    /* A heap: box n holds boxes 2n and 2n + 1. */
    size_t leaves; /* A power of two, and so the index of the first leaf. */
    BN_LIST(corner *) queue;
    corner *ring;
    size_t remaining;
    uint32_t (*next_triangle)[3];
} clipping;

/* What may be clipped. Only a faulty polygon, or rounding, needs more than the first. */
typedef enum { EARS, AND_FLAT_CORNERS, ANY_LEFT_TURN } leniency;

static const box EMPTY = {INFINITY, INFINITY, -INFINITY, -INFINITY};

static box joined(box a, box b) {
    return (box){fmin(a.left, b.left), fmin(a.bottom, b.bottom), fmax(a.right, b.right),
                 fmax(a.top, b.top)};
}

static box box_of(const corner *c) { return (box){c->x, c->y, c->x, c->y}; }

static uint32_t morton_key(const corner *c, box whole) {
    double scale =
        UINT16_MAX / fmax(fmax(whole.right - whole.left, whole.top - whole.bottom), 1e-300);
    uint32_t x = (uint32_t)((c->x - whole.left) * scale),
             y = (uint32_t)((c->y - whole.bottom) * scale), key = 0;
    for (int bit = 0; bit < 16; bit++)
        key |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    return key;
}

static int by_key(const void *a, const void *b) {
    uint32_t p = ((const obstacle *)a)->key, q = ((const obstacle *)b)->key;
    return (p > q) - (p < q);
}

static void find_obstacles(clipping *c) {
    box whole = EMPTY;
    const corner *at = c->ring;
    do {
        c->remaining++;
        whole = joined(whole, box_of(at));
        if (bn_turn(at->before, at, at->after) <= 0)
            BN_LIST_APPEND(c->obstacles, ((obstacle){0, at}));
    } while ((at = at->after) != c->ring);
    obstacle *obstacles = c->obstacles.items;
    for (size_t i = 0; i < c->obstacles.count; i++)
        obstacles[i].key = morton_key(obstacles[i].at, whole);
    if (obstacles) qsort(obstacles, c->obstacles.count, sizeof *obstacles, by_key);

    for (c->leaves = 1; c->leaves * LEAF_SIZE < c->obstacles.count;) c->leaves *= 2;
    c->boxes = bn_alloc(2 * c->leaves, sizeof *c->boxes);
    for (size_t i = 0; i < c->leaves; i++) c->boxes[c->leaves + i] = EMPTY;
    for (size_t i = 0; i < c->obstacles.count; i++) {
        box *leaf = &c->boxes[c->leaves + i / LEAF_SIZE];
        *leaf = joined(*leaf, box_of(obstacles[i].at));
    }
    for (size_t i = c->leaves - 1; i > 0; i--)
        c->boxes[i] = joined(c->boxes[2 * i], c->boxes[2 * i + 1]);
}

static bool may_overlap(const box *b, const corner *const triangle[3], const box *around) {
    if (b->left > around->right || b->right < around->left || b->bottom > around->top ||
        b->top < around->bottom)
        return false;
    for (int i = 0; i < 3; i++) {
        const corner *from = triangle[i], *to = triangle[(i + 1) % 3];
        corner most_inside = {to->y > from->y ? b->left : b->right,
                              to->x > from->x ? b->top : b->bottom};
        if (bn_turn(from, to, &most_inside) < 0) return false;
    }
    return true;
}

/* The two sides of a slit have their corners in the same places, and do not block each other. */
static bool blocks(const corner *p, const corner *const triangle[3]) {
    return p->after && !bn_same_place(p, triangle[0]) && !bn_same_place(p, triangle[1]) &&
           !bn_same_place(p, triangle[2]) && bn_triangle_holds(triangle, p);
}

static bool is_blocked(const clipping *c, size_t node, const corner *const triangle[3],
                       const box *around) {
    if (!may_overlap(&c->boxes[node], triangle, around)) return false;
    if (node < c->leaves)
        return is_blocked(c, 2 * node, triangle, around) ||
               is_blocked(c, 2 * node + 1, triangle, around);
    size_t first = (node - c->leaves) * LEAF_SIZE;
    for (size_t i = first; i < first + LEAF_SIZE && i < c->obstacles.count; i++)
        if (blocks(c->obstacles.items[i].at, triangle)) return true;
    return false;
}

/* A flat corner is kept if it can be: another face may meet it, and would leave a crack. */
static bool may_clip(const clipping *c, const corner *tip, leniency allowed) {
    const corner *a = tip->before, *b = tip->after;
    double turn = bn_turn(a, tip, b);
    if (turn == 0) {
        bool doubles_back =
            (tip->x - a->x) * (b->x - tip->x) + (tip->y - a->y) * (b->y - tip->y) <= 0;
        return doubles_back || allowed >= AND_FLAT_CORNERS;
    }
    box around = joined(joined(box_of(a), box_of(tip)), box_of(b));
    return turn > 0 &&
           (allowed == ANY_LEFT_TURN || !is_blocked(c, 1, (const corner *[]){a, tip, b}, &around));
}

/* Going to the back of the queue keeps the triangles small, where staying would make a fan. */
static void enqueue(clipping *c, corner *at) {
    at->ticket = (uint32_t)c->queue.count;
    BN_LIST_APPEND(c->queue, at);
}

static void clip(clipping *c, corner *tip) {
    corner *a = tip->before, *b = tip->after;
    if (bn_turn(a, tip, b) > 0) {
        uint32_t *indices = *c->next_triangle++;
        indices[0] = a->index;
        indices[1] = tip->index;
        indices[2] = b->index;
    }
    a->after = c->ring = b;
    b->before = a;
    tip->before = tip->after = NULL;
    c->remaining--;
    enqueue(c, a);
    enqueue(c, b);
}

size_t bn_outline_clip_ears(corner *ring, uint32_t (*triangles)[3]) {
    static const leniency ROUNDS[] = {EARS, EARS, AND_FLAT_CORNERS, AND_FLAT_CORNERS,
                                      ANY_LEFT_TURN};
    clipping c = {.ring = ring, .next_triangle = triangles};
    find_obstacles(&c);
    for (size_t round = 0; round < BN_COUNT(ROUNDS) && c.remaining > 2; round++) {
        c.queue.count = 0;
        for (corner *at = c.ring; c.queue.count < c.remaining; at = at->after) enqueue(&c, at);
        for (size_t i = 0; i < c.queue.count && c.remaining > 2; i++) {
            corner *tip = c.queue.items[i];
            if (tip->after && tip->ticket == i && may_clip(&c, tip, ROUNDS[round])) clip(&c, tip);
        }
    }
    free(c.queue.items);
    free(c.boxes);
    free(c.obstacles.items);
    return (size_t)(c.next_triangle - triangles);
}
