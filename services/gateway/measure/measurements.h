/* measurements.h: the measurements that run, each on a thread of its own, and the latest finished
 * ones. They last only as long as the gateway.
 * Threads: any call, from any thread. None waits for the renderer. */
#pragma once

#include "services/gateway/measure/hidden_render.h"
#include "services/gateway/project/edited_scene.h"

typedef struct bn_measurements bn_measurements;

/* The config's `cancel` is not used. */
bn_measurements *bn_measurements_create(bn_hidden_render_config render);
/* Cancels all, and all that render for them. */
void bn_measurements_stop(bn_measurements *all);
/* Before the renderer is destroyed. Accepts NULL. */
void bn_measurements_destroy(bn_measurements *all);

/* `spec` is of any picture of the scene, and `body` is the request's. Returns its first state. */
json_t *bn_measurements_start(bn_measurements *all, bn_edited_scene *scene,
                              const Bn__RenderSpec *spec, const json_t *body, bn_error *err);
/* Its state, and the results so far if they are wanted. */
json_t *bn_measurements_read(bn_measurements *all, const char *id, bool with_results,
                             bn_error *err);
bool bn_measurements_busy(bn_measurements *all);
/* The state of each, without results. */
json_t *bn_measurements_list(bn_measurements *all);
bool bn_measurements_remove(bn_measurements *all, const char *id, bn_error *err);

/* A finished measurement, with what it takes to picture it. It holds references, so clear it. */
typedef struct {
    json_t *results;
    bn_edited_scene *scene;
    Bn__RenderSpec *spec;
    bn_hidden_render_config render;
} bn_measured;

bool bn_measurements_finished(bn_measurements *all, const char *id, bn_measured *out,
                              bn_error *err);
void bn_measured_clear(bn_measured *measured); /* Accepts a zeroed one. */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_measured, bn_measured_clear)
