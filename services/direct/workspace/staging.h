/* staging.h: keeping a stage ready for a view that changes, loading in the background. */
#pragma once

#include "services/direct/rig.h"
#include "shared/render/stage.h"

typedef struct bn_load bn_load;

/* A zeroed one is empty. */
typedef struct {
    Bn__View *view;   /* The newest view that has been tried, or NULL. */
    bn_stage *stage;  /* For it; NULL if that failed. */
    bn_error problem; /* Why. */
    double load_s;    /* That its scene took. */
    double retry_at_s;
    bn_load *load; /* Under way, or NULL. */
} bn_staging;

/* Call it whenever the view may have changed or a load ended. `donor` (may be NULL) is a stage that
 * may have the same geometry. */
void bn_staging_follow(bn_staging *staging, bn_rig *rig, const Bn__View *view, bn_stage *donor,
                       double now_s);
void bn_staging_clear(bn_staging *staging);
