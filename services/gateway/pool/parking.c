#include "services/gateway/pool/parking.h"

bool bn_parking_is_parked(bn_replicas replicas) {
    return replicas.running == 0 && replicas.kept > 0;
}

uint32_t bn_parking_requested(bn_replicas replicas) {
    return bn_parking_is_parked(replicas) ? replicas.kept : replicas.running;
}

bn_replicas bn_parking_decide(bn_replicas replicas, bn_activity activity) {
    /* A count kept beside running workers is dropped: somebody scaled them up while parked. */
    uint32_t requested = bn_parking_requested(replicas);
    bool rested = activity.park_after_s > 0 && activity.idle_s >= activity.park_after_s;
    bool park = !activity.busy && (rested || bn_parking_is_parked(replicas));
    return park ? (bn_replicas){.kept = requested} : (bn_replicas){.running = requested};
}
