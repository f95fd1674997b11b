#include "services/direct/workspace/workspaces.h"

#include <string.h>

#include "shared/wire/spec.h"

/* The stream gets this many samples before it makes way for a still. */
enum { PRESENTABLE_SAMPLES = 4 };

bn_workspace *bn_workspaces_find(const bn_workspaces *workspaces, const char *name) {
    for (size_t i = 0; i < workspaces->count; i++)
        if (strcmp(workspaces->all[i]->spec->workspace, name) == 0) return workspaces->all[i];
    return NULL;
}

bool bn_workspaces_show(bn_workspaces *workspaces, const Bn__RenderSpec *spec, double now_s,
                        bn_error *err) {
    if (!bn_spec_check(spec, err)) return false;
    bn_workspace *workspace = bn_workspaces_find(workspaces, spec->workspace);
    workspaces->scene_changes += !workspace || !bn_spec_same_lit_scene(workspace->spec, spec);
    if (!workspace) {
        if (workspaces->count == BN_MAX_WORKSPACES)
            return bn_fail(err, "it holds its limit of %d workspaces", BN_MAX_WORKSPACES);
        bool streamed = strcmp(spec->workspace, BN_LIVE_WORKSPACE) == 0;
        workspace = bn_workspace_open(workspaces->context, streamed ? &workspaces->streamer : NULL);
        workspaces->all[workspaces->count++] = workspace;
    }
    bn_workspace_show(workspace, spec, now_s);
    return true;
}

void bn_workspaces_drop(bn_workspaces *workspaces, const char *name) {
    bn_workspace *dropped = bn_workspaces_find(workspaces, name);
    if (!dropped) return;
    size_t kept = 0;
    for (size_t i = 0; i < workspaces->count; i++)
        if (workspaces->all[i] != dropped) workspaces->all[kept++] = workspaces->all[i];
    workspaces->count = kept;
    workspaces->scene_changes++;
    bn_workspace_close(dropped);
}

bn_prepared_scene *bn_workspaces_donor_for(const bn_workspaces *workspaces,
                                           const bn_workspace *workspace) {
    for (size_t i = 0; !workspace->loader.prepared && i < workspaces->count; i++) {
        const bn_scene_loader *other = &workspaces->all[i]->loader;
        if (other->prepared && bn_spec_same_scene(other->spec, workspace->spec))
            return other->prepared;
    }
    return NULL;
}

static size_t add_if_open(bn_accumulation *accumulation, bn_accumulation **accumulations,
                          size_t count) {
    if (accumulation && bn_accumulation_accepts_results(accumulation) &&
        !bn_accumulation_is_finished(accumulation))
        accumulations[count++] = accumulation;
    return count;
}

size_t bn_workspaces_open_accumulations(const bn_workspaces *workspaces,
                                        bn_accumulation *accumulations[BN_MAX_OPEN_ACCUMULATIONS]) {
    const bn_workspace *live = bn_workspaces_find(workspaces, BN_LIVE_WORKSPACE);
    size_t count = add_if_open(live ? live->draft : NULL, accumulations, 0);
    if (live && live->moving) return count;
    bn_accumulation *streamed = live ? live->accumulation : NULL;
    bool first = streamed && streamed->samples[BN_HALF_INDIRECT] < PRESENTABLE_SAMPLES;
    if (first) count = add_if_open(streamed, accumulations, count);
    for (size_t i = 0; i < workspaces->count; i++)
        if (workspaces->all[i] != live)
            count = add_if_open(workspaces->all[i]->accumulation, accumulations, count);
    return first ? count : add_if_open(streamed, accumulations, count);
}
