/* held_scenes.h: the prepared scenes that the direct process has told this worker to hold. They
 * load on two threads of their own, so that tracing goes on, and so that a change of lighting does
 * not wait for another workspace's whole scene.
 * Threads: the poll loop's. No call blocks. */
#pragma once

#include "services/indirect/session.h"
#include "shared/render/prepared_scene.h"

typedef struct bn_held_scenes bn_held_scenes;

/* Borrows `config` and `fetching`. `wake_fd` is an eventfd, signalled when a load ends. */
bn_held_scenes *bn_held_scenes_create(const bn_worker_config *config, bn_connection *fetching,
                                      int wake_fd);
void bn_held_scenes_destroy(bn_held_scenes *scenes);

/* Fetches from now on are under this session, or wait if it is 0. */
void bn_held_scenes_set_session(bn_held_scenes *scenes, uint64_t session);
void bn_held_scenes_follow(bn_held_scenes *scenes, const Bn__SceneList *list);
/* Ends and starts loads. Returns whether the readiness has changed since the last call. */
bool bn_held_scenes_advance(bn_held_scenes *scenes, double now_s);
/* For bn_message_free. */
Bn__Readiness *bn_held_scenes_readiness(const bn_held_scenes *scenes);

/* A scene that is ready. Ownership: counted references, on the poll loop. */
typedef struct {
    Bn__RenderSpec *spec; /* Of its scene and lighting. */
    bn_prepared_scene *prepared;
} bn_ready_scene;

/* Returns a reference, or NULL if it is not ready. */
bn_ready_scene *bn_held_scenes_use(const bn_held_scenes *scenes, uint64_t id);
void bn_ready_scene_release(bn_ready_scene *scene);
