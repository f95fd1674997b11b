#include "shared/render/meter.h"

#include "shared/scene/values.h"

enum { FIRST_SAMPLES = 256, MOST_SAMPLES = 4096 };
static const double ENOUGH_ERROR = 0.01;

static void add_light(const bn_job *job, const float *sums, const Bn__Display *display,
                      float totals[BN_SENSOR_PIXELS]) {
    static const bn_channel SCATTERED[] = {BN_DIRECT, BN_DIFFUSE, BN_GLOSSY};
    for (size_t group = 0; group < bn_job_groups(job); group++) {
        bn_vec3 gain = bn_rgb_or(
            group < display->n_group_gains ? display->group_gains[group] : NULL, bn_splat(1));
        for (size_t i = 0; i < sizeof SCATTERED / sizeof *SCATTERED; i++) {
            const float *red = sums + (group * BN_GROUP_PLANES + SCATTERED[i]) * BN_SENSOR_PIXELS;
            const float *green = red + BN_SENSOR_PIXELS, *blue = green + BN_SENSOR_PIXELS;
            for (int pixel = 0; pixel < BN_SENSOR_PIXELS; pixel++)
                totals[pixel] +=
                    bn_luminance(bn_mul(gain, bn_v3(red[pixel], green[pixel], blue[pixel])));
        }
    }
}

bool bn_meter_read(bn_prepared_scene *prepared, bn_pool *pool, const Bn__RenderSpec *spec,
                   Bn__Vec3 position, Bn__Vec3 normal, const atomic_bool *cancel,
                   bn_estimate *out) {
    Bn__Vec3 zero = bn_vec3_message(0, 0, 0);
    Bn__Grid point = BN__GRID__INIT, *grids[] = {&point};
    point.corner = &position;
    point.normal = &normal;
    point.column_step = point.row_step = &zero;
    point.columns = point.rows = 1;
    Bn__Sampling sampling = *spec->sampling;
    sampling.grids = grids;
    sampling.n_grids = 1;
    bn_sensors_fit(&sampling);
    Bn__RenderSpec metering = *spec;
    metering.sampling = &sampling;

    bn_job job = {sampling.width,
                  sampling.height,
                  {0, 0, sampling.width, sampling.height},
                  .samples = FIRST_SAMPLES,
                  .halves = BN_BOTH_HALVES,
                  .groups =
                      (uint32_t)bn_clamp((float)spec->lighting->group_count, 1, BN_MAX_GROUPS)};
    float sums[BN_MAX_GROUPS * BN_PLANE_COUNT * BN_SENSOR_PIXELS], totals[BN_SENSOR_PIXELS] = {0};
    do {
        if (!bn_trace_job(prepared, pool, &metering, &job, cancel, sums)) return false;
        add_light(&job, sums, spec->display, totals);
        job.samples = job.first_sample += job.samples;
        bn_estimate sum = bn_sensor_estimate(totals);
        *out =
            (bn_estimate){M_PI * sum.value / job.first_sample, M_PI * sum.error / job.first_sample};
    } while (out->error > ENOUGH_ERROR * out->value && job.first_sample < MOST_SAMPLES);
    return true;
}
