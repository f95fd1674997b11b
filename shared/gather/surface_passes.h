/* surface_passes.h: the passes that say what is seen, rather than how it is lit. */
#pragma once

#include "shared/gather/gather.h"

/* Fills *out, which has the film's size, unless the pass is one of light. With `sharp_edges`,
 * coverage matches a picture whose gather used the guides' edges. */
void bn_surface_pass(bn_pool *pool, const bn_filter_input *input, Bn__Pass pass, bool sharp_edges,
                     bn_picture *out);
/* Gives the picture its plane of unlit surfaces, if the film has any. */
void bn_mark_unlit(bn_pool *pool, const bn_filter_input *input, bool sharp_edges, bn_picture *out);
