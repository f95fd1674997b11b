#include "services/direct/scenes/scene_loader.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/clock.h"
#include "shared/base/log.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/store.h"
#include "shared/wire/spec.h"

static const double RETRY_S = 5; /* The gateway may have mended the store by then. */

struct bn_load {
    bn_async_call async;
    bn_scene_loader *owner; /* NULL once that is cleared. */
    bn_direct_context *context;
    Bn__RenderSpec *spec;
    bn_prepared_scene *previous, *prepared;
    bool new_scene;
    bn_error problem;
    double wall_s, cpu_s;
};

static void run(bn_async_call *async, bn_pool *pool) {
    bn_load *load = (bn_load *)async;
    const bn_direct_config *config = &load->context->config;
    double start_s = bn_now_s(), start_cpu_s = bn_cpu_s();
    load->prepared =
        bn_prepared_scene_create(load->spec, load->previous, bn_store_source(config->store),
                                 config->threads, &load->problem);
    if (load->new_scene) malloc_trim(0);
    load->wall_s = bn_now_s() - start_s;
    load->cpu_s = bn_cpu_s() - start_cpu_s;
}

static void hold(bn_scene_loader *loader, const Bn__RenderSpec *spec, bn_prepared_scene *prepared) {
    bn_message_free(loader->spec);
    bn_prepared_scene_release(loader->prepared);
    loader->spec = spec ? bn_message_clone(spec) : NULL;
    loader->prepared = prepared;
}

static void finish(bn_async_call *async) {
    bn_load *load = (bn_load *)async;
    bn_scene_loader *loader = load->owner;
    if (load->new_scene) load->context->load_cpu_s += load->cpu_s;
    if (loader) {
        if (!load->prepared && strcmp(load->problem.text, loader->problem.text) != 0)
            bn_log("load the scene: %s", load->problem.text);
        hold(loader, load->spec, load->prepared);
        loader->problem = load->prepared ? (bn_error){0} : load->problem;
        loader->retry_at_s = bn_now_s() + RETRY_S;
        loader->load = NULL;
        if (load->new_scene) loader->load_s = load->wall_s;
    } else {
        bn_prepared_scene_release(load->prepared);
    }
    bn_prepared_scene_release(load->previous);
    bn_message_free(load->spec);
    free(load);
}

void bn_scene_loader_follow(bn_scene_loader *loader, bn_direct_context *context,
                            const Bn__RenderSpec *spec, bn_prepared_scene *donor, double now_s) {
    if (loader->load) return;
    bool tried = loader->spec && loader->spec->epoch == spec->epoch;
    if (!tried && loader->spec && bn_spec_same_lit_scene(loader->spec, spec)) {
        hold(loader, spec, loader->prepared ? bn_prepared_scene_retain(loader->prepared) : NULL);
        tried = true;
    }
    if (tried && (loader->prepared || now_s < loader->retry_at_s)) return;

    /* An old scene goes first, since both may not fit. */
    if (loader->spec && !bn_spec_same_scene(loader->spec, spec)) hold(loader, NULL, NULL);
    bn_prepared_scene *previous = loader->prepared ?: donor;
    loader->load = bn_alloc(1, sizeof *loader->load);
    *loader->load = (bn_load){.async = {run, finish},
                              .owner = loader,
                              .context = context,
                              .spec = bn_message_clone(spec),
                              .previous = previous ? bn_prepared_scene_retain(previous) : NULL,
                              .new_scene = !previous};
    bn_runner_submit(context->loader, &loader->load->async);
}

void bn_scene_loader_clear(bn_scene_loader *loader) {
    if (loader->load) {
        loader->load->owner = NULL;
        atomic_store(&loader->load->async.cancel, true);
    }
    hold(loader, NULL, NULL);
    *loader = (bn_scene_loader){0};
}
