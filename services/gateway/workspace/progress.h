/* progress.h: how far the live picture has come. The direct process reports a little late, so what
 * it says of an earlier spec is set aside here. */
#pragma once

#include "services/gateway/renderer/renderer.h"
#include "services/gateway/workspace/workspace.h"

/* Those before BN_CONVERGED have something to render. */
typedef enum {
    BN_STARTING, /* The direct process does not answer. */
    BN_LOADING,
    BN_WAITING,
    BN_RENDERING,
    BN_CONVERGED,
    BN_FAILED,
} bn_phase;

typedef struct {
    bn_workspace_state now;
    Bn__Status *status;                /* NULL while starting. */
    const Bn__WorkspaceStatus *shown;  /* Of the present epoch, or NULL. */
    const Bn__WorkspaceStatus *latest; /* Of any epoch of the present scene, or NULL. */
    bn_phase phase;
    bn_error problem; /* May be empty. */
} bn_progress;

bn_progress bn_progress_read(bn_workspace *workspace, bn_renderer *renderer);
void bn_progress_clear(bn_progress *progress);

bn_phase bn_phase_of(const Bn__WorkspaceStatus *shown); /* NULL is BN_LOADING. */
const char *bn_phase_word(bn_phase phase);
