/* metrics.c: Prometheus's text format. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services/gateway/api/handlers.h"
#include "services/gateway/workspace/settings.h"
#include "shared/base/memory.h"

typedef struct {
    const char *name; /* One that ends in _total is a counter. */
    double value;
    const char *help;
} metric;

static bn_bytes print_metrics(const metric *metrics, size_t count) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) abort(); /* Only memory can fail. */
    for (const metric *each = metrics; each < metrics + count; each++) {
        fprintf(out, "# HELP bounce_%s %s\n", each->name, each->help);
        fprintf(out, "# TYPE bounce_%s %s\n", each->name,
                strstr(each->name, "_total") ? "counter" : "gauge");
        fprintf(out, "bounce_%s %.15g\n", each->name, each->value);
    }
    fclose(out);
    return (bn_bytes){(uint8_t *)text, size};
}

bn_reply bn_get_metrics(bn_gateway *gateway, const bn_request *request) {
    static const Bn__Status no_status = BN__STATUS__INIT;
    bn_progress live = bn_progress_read(gateway->workspace, gateway->renderer);
    const Bn__Status *status = live.status ? live.status : &no_status;
    const metric metrics[] = {
        {"direct_up", live.status != NULL, "Whether the direct process answers."},
        {"workers", (double)status->n_workers, "Workers that are connected."},
        {"workers_requested", live.now.workers, "Workers that were asked for."},
        {"viewers", bn_stream_viewers(gateway->stream), "Open streams."},
        {"samples_per_pixel", live.shown ? live.shown->spp : 0, "Samples of the live picture."},
        {"target_samples_per_pixel", bn_settings_target(live.now.settings, live.now.workers),
         "Samples that finish the live picture."},
        {"converged", live.phase == BN_CONVERGED, "Whether the live picture is finished."},
        {"paths_per_second", status->paths_per_second, "Paths pooled a second."},
        {"frames_per_second", status->frames_per_second, "New frames a second."},
        {"frame_seconds", status->frame_s, "Time to gather, tone-map and encode the last frame."},
        {"paths_total", (double)status->paths, "Paths pooled."},
        {"received_bytes_total", (double)status->bytes_in, "Bytes that came in from workers."},
        {"redone_jobs_total", (double)status->redone_jobs, "Jobs dealt again after being lost."},
    };
    bn_progress_clear(&live);
    return bn_reply_bytes(print_metrics(metrics, BN_COUNT(metrics)),
                          "text/plain; version=0.0.4; charset=utf-8");
}
