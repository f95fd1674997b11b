/* progress.h: how far a workspace's picture has come. The direct process reports a little late, so
 * what it says of an earlier spec is set aside here. */
#pragma once

#include "services/gateway/workspace/workspace.h"

/* Those before BN_CONVERGED have something to render. */
typedef enum {
    BN_STARTING, /* The direct process does not answer. */
    BN_LOADING,
    BN_WAITING,
    BN_RENDERING,
    BN_CONVERGED,
    BN_FAILED,
    BN_ASLEEP,
} bn_phase;

typedef struct {
    bn_workspace_state now;
    const Bn__Status *status;          /* NULL while starting. */
    const Bn__WorkspaceStatus *shown;  /* Of the present epoch, or NULL. */
    const Bn__WorkspaceStatus *latest; /* Of any epoch of the present scene, or NULL. */
    bn_phase phase;
    bn_error problem; /* May be empty. */
    Bn__Status *own_status;
} bn_progress;

/* By the latest status. */
bn_progress bn_progress_read(bn_workspace *workspace);
/* By a status that outlasts the result, and may be NULL. */
bn_progress bn_progress_by(bn_workspace *workspace, const Bn__Status *status);
void bn_progress_clear(bn_progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_progress, bn_progress_clear)

bn_phase bn_phase_of(const Bn__WorkspaceStatus *shown); /* NULL is BN_LOADING. */
const char *bn_phase_word(bn_phase phase);
