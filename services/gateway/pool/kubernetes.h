/* kubernetes.h: one Deployment's replica count, read and set as the pod's service account.
 * Threads: one call at a time. Each blocks for at most a few seconds. */
#pragma once

#include "services/gateway/pool/parking.h"
#include "shared/base/error.h"

typedef struct bn_kubernetes bn_kubernetes;

/* Sends nothing yet. Without `parking` only the Deployment's scale is touched, which takes fewer
 * rights, and no count is ever kept. `config_map` may be NULL. */
bn_kubernetes *bn_kubernetes_open(const char *deployment, const char *config_map, bool parking,
                                  bn_error *err);
/* Scales to the chart's count if that has changed since it was last applied. The chart's
 * indirect-configmap.yaml explains the keys. */
bool bn_kubernetes_apply_configured(bn_kubernetes *api, bn_error *err);
bool bn_kubernetes_read(bn_kubernetes *api, bn_replicas *out, bn_error *err);
bool bn_kubernetes_write(bn_kubernetes *api, bn_replicas replicas, bn_error *err);
/* Sets the running count alone, which needs no more than the right to scale. */
bool bn_kubernetes_scale(bn_kubernetes *api, uint32_t running, bn_error *err);
/* Writes only if the Deployment is as it was last read. Otherwise it succeeds without a change,
 * and the next read tells what somebody else did. */
bool bn_kubernetes_write_if_unchanged(bn_kubernetes *api, bn_replicas replicas, bn_error *err);
void bn_kubernetes_close(bn_kubernetes *api); /* Accepts NULL. */
