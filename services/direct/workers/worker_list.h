/* worker_list.h: the workers that have proved the secret, and what each is ready for.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/scenes/scene_cache.h"
#include "shared/wire/rpc_server.h"

/* A prepared scene that a worker has been told to hold. */
typedef struct {
    uint64_t id;
    enum { BN_HELD_LOADING, BN_HELD_READY, BN_HELD_FAILED } state;
    char *problem; /* If it has failed. */
} bn_held_scene;

typedef struct {
    bn_executor executor;
    uint64_t session;
    uint32_t connection;
    uint64_t memory_bytes;
    char name[64];
    double heard_s;

    GArray *scenes;     /* Of bn_held_scene, as in its last list. */
    uint64_t placement; /* A digest of what that list was chosen from. */
    bn_error distrust;  /* Why it gets no more jobs: it sent a result that no tracer gives. */
    double load_cpu_s;

    bn_call *waiting; /* Its request for news, or NULL. */
    double waiting_since_s;
} bn_worker;

typedef struct {
    bn_direct_context *context;
    bn_key challenge_key;
    bn_worker **workers;
    size_t count, capacity;
    bool changed; /* In who is ready for what, since the last count. */
} bn_worker_list;

bn_worker_list bn_worker_list_make(bn_direct_context *context);
void bn_worker_list_free(bn_worker_list *list);

/* It follows from the connection, so a stranger's hello costs no memory. */
bn_key bn_worker_list_challenge(const bn_worker_list *list, uint32_t connection);
bn_worker *bn_worker_list_admit(bn_worker_list *list, const Bn__Join *join, uint32_t connection,
                                double now_s, bn_error *err);
bn_worker *bn_worker_list_find(const bn_worker_list *list, uint64_t session); /* Or NULL. */
/* These two hand back the jobs of those who go. */
void bn_worker_list_hang_up(bn_worker_list *list, uint32_t connection);
void bn_worker_list_drop_silent(bn_worker_list *list, double now_s);

void bn_worker_list_note_readiness(bn_worker_list *list, bn_worker *worker,
                                   const Bn__Readiness *readiness);
void bn_worker_list_distrust(bn_worker_list *list, bn_worker *worker, const char *cause);
/* Brings each scene's workforce up to date. Its `problem` lasts until the list next changes. */
void bn_worker_list_count(bn_worker_list *list, bn_scene_cache *scenes);

bn_held_scene *bn_worker_find_scene(const bn_worker *worker, uint64_t id); /* Or NULL. */
/* Those that it held already keep their state. */
void bn_worker_set_scenes(bn_worker *worker, const uint64_t *ids, size_t count);
bool bn_worker_can_trace(const bn_worker *worker, uint64_t scene);
const char *bn_worker_problem(const bn_worker *worker); /* Or NULL. */
