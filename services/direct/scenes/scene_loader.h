/* scene_loader.h: keeping a prepared scene ready for a spec that changes, loading in the
 * background. */
#pragma once

#include "services/direct/base/context.h"
#include "shared/render/prepared_scene.h"

typedef struct bn_load bn_load;

/* A zeroed one is empty. */
typedef struct {
    Bn__RenderSpec *spec;        /* The newest spec that has been tried, or NULL. */
    bn_prepared_scene *prepared; /* For it; NULL if that failed. */
    bn_error problem;            /* Why. */
    double load_s;               /* That its scene took. */
    double retry_at_s;
    bn_load *load; /* Under way, or NULL. */
} bn_scene_loader;

/* Call it whenever the spec may have changed or a load ended. `donor` (may be NULL) is a prepared
 * scene that may have the same geometry. */
void bn_scene_loader_follow(bn_scene_loader *loader, bn_direct_context *context,
                            const Bn__RenderSpec *spec, bn_prepared_scene *donor, double now_s);
void bn_scene_loader_clear(bn_scene_loader *loader);
