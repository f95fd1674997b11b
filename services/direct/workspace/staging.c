#include "services/direct/workspace/staging.h"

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
    bn_errand errand;
    bn_staging *owner; /* NULL once that is cleared. */
    bn_rig *rig;
    Bn__RenderSpec *spec;
    bn_prepared_scene *previous, *prepared;
    bool new_scene;
    bn_error problem;
    double wall_s, cpu_s;
};

static void run(bn_errand *errand, bn_pool *pool) {
    bn_load *load = (bn_load *)errand;
    const bn_direct_config *config = &load->rig->config;
    double start_s = bn_now_s(), start_cpu_s = bn_cpu_s();
    load->prepared =
        bn_prepared_scene_create(load->spec, load->previous, bn_store_source(config->store),
                                 config->threads, &load->problem);
    if (load->new_scene) malloc_trim(0);
    load->wall_s = bn_now_s() - start_s;
    load->cpu_s = bn_cpu_s() - start_cpu_s;
}

static void hold(bn_staging *staging, const Bn__RenderSpec *spec, bn_prepared_scene *prepared) {
    bn_message_free(staging->spec);
    bn_prepared_scene_release(staging->prepared);
    staging->spec = spec ? bn_message_clone(spec) : NULL;
    staging->prepared = prepared;
}

static void finish(bn_errand *errand) {
    bn_load *load = (bn_load *)errand;
    bn_staging *staging = load->owner;
    if (load->new_scene) load->rig->load_cpu_s += load->cpu_s;
    if (staging) {
        if (!load->prepared && strcmp(load->problem.text, staging->problem.text) != 0)
            bn_log("load the scene: %s", load->problem.text);
        hold(staging, load->spec, load->prepared);
        staging->problem = load->prepared ? (bn_error){0} : load->problem;
        staging->retry_at_s = bn_now_s() + RETRY_S;
        staging->load = NULL;
        if (load->new_scene) staging->load_s = load->wall_s;
    } else {
        bn_prepared_scene_release(load->prepared);
    }
    bn_prepared_scene_release(load->previous);
    bn_message_free(load->spec);
    free(load);
}

void bn_staging_follow(bn_staging *staging, bn_rig *rig, const Bn__RenderSpec *spec,
                       bn_prepared_scene *donor, double now_s) {
    if (staging->load) return;
    bool tried = staging->spec && staging->spec->epoch == spec->epoch;
    if (!tried && staging->spec && bn_spec_same_lit_scene(staging->spec, spec)) {
        hold(staging, spec, staging->prepared ? bn_prepared_scene_retain(staging->prepared) : NULL);
        tried = true;
    }
    if (tried && (staging->prepared || now_s < staging->retry_at_s)) return;

    /* An old scene goes first, since both may not fit. */
    if (staging->spec && !bn_spec_same_scene(staging->spec, spec)) hold(staging, NULL, NULL);
    bn_prepared_scene *previous = staging->prepared ?: donor;
    staging->load = bn_alloc(1, sizeof *staging->load);
    *staging->load = (bn_load){.errand = {run, finish},
                               .owner = staging,
                               .rig = rig,
                               .spec = bn_message_clone(spec),
                               .previous = previous ? bn_prepared_scene_retain(previous) : NULL,
                               .new_scene = !previous};
    bn_runner_submit(rig->loader, &staging->load->errand);
}

void bn_staging_clear(bn_staging *staging) {
    if (staging->load) {
        staging->load->owner = NULL;
        atomic_store(&staging->load->errand.cancel, true);
    }
    hold(staging, NULL, NULL);
    *staging = (bn_staging){0};
}
