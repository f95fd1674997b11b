#include "shared/image/gather/smooth.h"

void bn_gather_smooth(const bn_gathering *gathering, bn_rows rows) {
    const bn_kernels *kernels = gathering->kernels;
    uint32_t width = gathering->film->width, reach = (uint32_t)gathering->settings.radius_px;
    bn_rows staged = bn_rows_widened(rows, reach, gathering->film->height);
    bn_sheet *sheets = gathering->sheets;
    bn_sheet_reshape(&sheets[0], width, staged, BN_SURFACE_PLANES);
    bn_sheet_reshape(&sheets[1], width, staged, BN_LIGHT_KINDS * BN_ESTIMATE_PLANES);
    bn_sheet_reshape(&sheets[2], width, staged, BN_LIGHT_KINDS * BN_ESTIMATE_PLANES);
    bn_smooth_band band = {gathering, &sheets[0], &sheets[1], &sheets[2], staged.first};
    bn_pool_run(gathering->pool, staged.end - staged.first, kernels->smooth_stage_row, &band);
    for (band.step_px = 1; band.step_px <= reach; band.step_px *= 2) {
        if (bn_cancelled(gathering->cancel)) return;
        const bn_sheet *filled = band.to;
        band.to = band.from;
        band.from = filled;
        bn_pool_run(gathering->pool, staged.end - staged.first, kernels->smooth_filter_row, &band);
        reach -= band.step_px;
    }
    band.first_row = rows.first;
    bn_pool_run(gathering->pool, rows.end - rows.first, kernels->smooth_finish_row, &band);
}
