#include "services/direct/accumulate/clean_check.h"

#include <stdlib.h>
#include <string.h>

#include "services/direct/accumulate/footprint.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"

_Static_assert((int)BN_CELL_SIDE == (int)BN_CLEAN_CELL_SIDE &&
                   BN_FEWEST_BAND_ROWS % BN_CLEAN_STRIP_ROWS == 0,
               "passes skip the cells that are judged, and bands are whole strips");

typedef struct {
    bn_async_call async;
    bn_accumulation *accumulation;
    bn_filter_input input;
    uint32_t most_samples;
    bn_convergence convergence;
    bool done;
    bool clean[];
} check_call;

static void run(bn_async_call *async, bn_pool *pool) {
    check_call *call = (check_call *)async;
    call->done = bn_convergence_check(&call->convergence, call->clean, pool, &call->input,
                                      call->most_samples, &async->cancel);
}

static void finish(bn_async_call *async) {
    check_call *call = (check_call *)async;
    bn_accumulation *accumulation = call->accumulation;
    if (call->done) {
        accumulation->convergence = call->convergence;
        memcpy(accumulation->clean, call->clean, bn_accumulation_cells(accumulation));
    }
    accumulation->checking = false;
    bn_accumulation_return(accumulation);
    free(call);
}

void bn_clean_check_if_due(bn_accumulation *accumulation, bn_direct_context *context,
                           uint32_t most_samples) {
    if (accumulation->checking || !bn_accumulation_awaits_check(accumulation) ||
        !bn_accumulation_can_lend(accumulation))
        return;
    size_t cells = bn_accumulation_cells(accumulation);
    check_call *call = bn_alloc(1, sizeof *call + cells);
    *call = (check_call){{run, finish},
                         accumulation,
                         bn_accumulation_lend(accumulation),
                         most_samples,
                         accumulation->convergence};
    call->input.gains = bn_group_gains_of(accumulation->spec->display);
    memcpy(call->clean, accumulation->clean, cells);
    accumulation->checking = true;
    bn_direct_submit(context, BN_RUN_IMAGES, &call->async);
}

void bn_clean_check_save(const bn_accumulation *accumulation, Bn__Checkpoint *checkpoint) {
    const bn_convergence *convergence = &accumulation->convergence;
    if (convergence->checked_samples == 0) return;
    Bn__CleanCells saved = BN__CLEAN_CELLS__INIT;
    saved.checked_samples = convergence->checked_samples;
    saved.paths_done = convergence->paths_done;
    saved.paths_left = convergence->paths_left;
    saved.open_pixels = convergence->open_pixels;
    saved.clean =
        (ProtobufCBinaryData){bn_accumulation_cells(accumulation), (uint8_t *)accumulation->clean};
    checkpoint->cells = bn_message_clone(&saved);
}

void bn_clean_check_resume(bn_accumulation *accumulation, const Bn__Checkpoint *checkpoint) {
    const Bn__CleanCells *saved = checkpoint->cells;
    if (!saved || saved->clean.len != bn_accumulation_cells(accumulation)) return;
    accumulation->convergence = (bn_convergence){saved->checked_samples, saved->paths_done,
                                                 saved->paths_left, saved->open_pixels};
    for (size_t i = 0; i < saved->clean.len; i++) accumulation->clean[i] = saved->clean.data[i];
}
