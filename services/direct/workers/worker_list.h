/* worker_list.h: the workers that have proved the secret, and what each is ready for.
 * Threads: the poll loop's. */
#pragma once

#include "services/direct/workspace/workspace.h"
#include "shared/wire/rpc_server.h"

typedef struct {
    bn_executor executor;
    uint64_t session;
    uint32_t connection, threads;
    char name[64];
    double heard_s;

    bn_hash scenes[BN_MAX_WORKSPACES];
    size_t scene_count;
    bn_error problem;
    bool distrusted; /* It sent a result that no tracer gives, and gets no more jobs. */
    double load_cpu_s;

    bn_call *waiting; /* Its request for news, or NULL. */
    double waiting_since_s;
    uint64_t told_agenda, told_scene_changes;
} bn_worker;

typedef struct {
    bn_direct_context *context;
    bn_key challenge_key;
    bn_worker **workers;
    size_t count, capacity;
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

void bn_worker_note_readiness(bn_worker *worker, const Bn__Readiness *readiness);
void bn_worker_distrust(bn_worker *worker, const char *cause);
bool bn_worker_can_trace(const bn_worker *worker, const Bn__RenderSpec *spec);
bn_workforce bn_worker_list_workforce(const bn_worker_list *list, const Bn__RenderSpec *spec);
