#include "shared/image/gather/smooth.h"

/* Fitted to the error of seven scenes at 1 to 1,024 samples; see docs/gather.md. */
const bn_light_habits bn_smooth_habits[BN_LIGHT_KINDS] = {
    [BN_LIGHT_DIRECT] = {0.02f, 0.25f, 0.024f, 1.2f, 0.002f},
    [BN_LIGHT_DIFFUSE] = {1.3f, 0.03f, 0.025f, 1, 0.018f},
    [BN_LIGHT_GLOSSY] = {0.5f, 0.1f, 0.025f, 1, 0.02f},
};

void bn_gather_smooth(const bn_gathering *gathering, bn_rows rows) {
    const bn_kernels *kernels = gathering->kernels;
    uint32_t width = gathering->film->width, reach = (uint32_t)gathering->settings.radius_px;
    bn_rows staged = bn_rows_widened(rows, reach, gathering->film->height);
    bn_sheet *sheets = gathering->sheets;
    bn_sheet_reshape(&sheets[0], width, staged, BN_SURFACE_PLANES);
    bn_sheet_reshape(&sheets[1], width, staged, BN_LIGHT_KINDS * BN_ESTIMATE_PLANES);
    bn_sheet_reshape(&sheets[2], width, staged, BN_LIGHT_KINDS * BN_ESTIMATE_PLANES);
    bn_smooth_band band = {gathering,
                           &sheets[0],
                           &sheets[1],
                           &sheets[2],
                           staged.first,
                           .per_chord =
                               1 / (bn_chord_squared(gathering->settings.angle_deg) + 1e-20f),
                           .per_distance = 1 / (bn_square(gathering->settings.distance) + 1e-20f)};
    bn_pool_run(gathering->pool, staged.end - staged.first, kernels->smooth_stage_row, &band);
    for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
        band.gap_costs[kind] = bn_smooth_habits[kind].gap;
    for (band.step_px = 1; band.step_px <= reach; band.step_px *= 2) {
        if (bn_cancelled(gathering->cancel)) return;
        const bn_sheet *filled = band.to;
        band.to = band.from;
        band.from = filled;
        size_t groups = (staged.end - staged.first - 1) / (band.step_px * BN_ROWS_A_TASK) + 1;
        bn_pool_run(gathering->pool, groups * band.step_px, kernels->smooth_filter_rows, &band);
        reach -= band.step_px;
        for (bn_light_kind kind = 0; kind < BN_LIGHT_KINDS; kind++)
            band.gap_costs[kind] *= bn_smooth_habits[kind].gap_growth;
    }
    band.first_row = rows.first;
    bn_pool_run(gathering->pool, rows.end - rows.first, kernels->smooth_finish_row, &band);
}
