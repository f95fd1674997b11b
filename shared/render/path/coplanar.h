/* coplanar.h: which of several surfaces in one place a ray meets first.
 * Models are full of them: a decal or a light panel in its wall's plane, a wall whose faces are
 * doubled to paint its two sides, glass on a table. Rounding must not decide, so these rules do:
 *
 *  1. What stops light comes before what scatters it through, so that none leaks.
 *  2. An emitter comes before paint, since sampling it counts all its light.
 *  3. A front comes before a back, and a small mesh before a large one. */
#pragma once

#include "shared/render/path/world.h"

enum { BN_MAX_COPLANAR = 6 };

typedef struct {
    uint32_t count, next;       /* The ray has come to those before `next`. */
    float margin;               /* The largest of their bn_surface margins. */
    float end;                  /* Along the ray, beyond all of them. */
    const bn_material *touched; /* A solid that ends here, against one of the others. */
    bn_hit hits[BN_MAX_COPLANAR];
} bn_coplanar;

/* Lists in order the surfaces in the place of `nearest`, which has a tie. `filter` may be NULL. */
void bn_coplanar_find(bn_coplanar *out, const bn_world *world, const bn_span *span,
                      const bn_hit *nearest, const bn_hit_filter *filter);

/* Whether two see-through surfaces in one place are one sheet, which light crosses once. */
static inline bool bn_same_sheet(const bn_material *a, bool a_back, const bn_material *b,
                                 bool b_back) {
    return a == b || a_back != b_back;
}
