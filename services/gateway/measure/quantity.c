#include "services/gateway/measure/quantity.h"

#include <stdlib.h>

#include "services/gateway/base/json.h"
#include "services/gateway/edits/planes.h"
#include "services/gateway/edits/sun.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"

/* The sun's path is straight between so many points, and its samples lie about a minute apart. */
enum { SUN_PATH_POINTS = 49, SUN_SAMPLES = 64 };
static const float OVERCAST_LUX = 10000;

/* A spec, and the parts of it that are not borrowed. */
typedef struct {
    Bn__RenderSpec spec;
    Bn__Sampling sampling;
    Bn__Goal goal;
    Bn__Gather gather;
    Bn__Display display;
    Bn__Lighting lighting;
    Bn__Environment overcast;
    Bn__Vec3 suns[SUN_PATH_POINTS], *sun_path[SUN_PATH_POINTS];
    double scale; /* From the illuminance pass to the quantity. */
} grid_spec;

static void begin_spec(grid_spec *out, const bn_quantity_task *task, Bn__Grid **grid) {
    *out = (grid_spec){
        *task->spec,          BN__SAMPLING__INIT,    BN__GOAL__INIT,        BN__GATHER__INIT,
        *task->spec->display, *task->spec->lighting, BN__ENVIRONMENT__INIT, .scale = 1};
    out->sampling.grids = grid;
    out->sampling.n_grids = 1;
    bn_sensors_fit(&out->sampling);
    BN_SET(&out->sampling, bounces, task->order->bounces);
    BN_SET(&out->sampling, seed, task->order->seed);
    BN_SET(&out->sampling, meter, true);
    out->goal.quality = BN__GOAL__QUALITY__FINAL;
    BN_SET(&out->gather, mode, BN__GATHER__MODE__OFF);
    BN_SET(&out->display, pass, BN__PASS__ILLUMINANCE);
    out->display.gather = &out->gather;
    out->spec.sampling = &out->sampling;
    out->spec.goal = &out->goal;
    out->spec.display = &out->display;
    out->spec.lighting = &out->lighting;
}

/* The standard overcast sky alone, in percent of the light on open ground. */
static void light_by_overcast_sky(grid_spec *spec) {
    spec->overcast.kind = BN__ENVIRONMENT__KIND__OVERCAST;
    BN_SET(&spec->overcast, lux, OVERCAST_LUX);
    spec->lighting.environment = &spec->overcast;
    spec->lighting.n_lamps = 0;
    BN_SET(&spec->lighting, lamp_gain, 0);
    BN_SET(&spec->lighting, emission_gain, 0);
    spec->display.n_group_gains = 0;
    spec->scale = 100 / OVERCAST_LUX;
}

static void follow_sun(grid_spec *spec, const bn_quantity_task *task) {
    const json_t *place = json_object_get(task->environment, "place");
    double latitude = bn_json_number_at(place, "latitude_deg"),
           longitude = bn_json_number_at(place, "longitude_deg");
    double date = 0, north_deg = bn_json_number_at(task->environment, "north_deg");
    bn_sun_parse_date(task->order->sun_date, &date);
    bn_sun_day day = bn_sun_day_at(latitude, longitude, date);
    for (int i = 0; i < SUN_PATH_POINTS; i++) {
        bn_sun sun = bn_sun_position(latitude, longitude,
                                     day.start + (day.end - day.start) * i / (SUN_PATH_POINTS - 1));
        double up = sun.elevation_deg * M_PI / 180,
               around = (sun.azimuth_deg + north_deg) * M_PI / 180;
        spec->suns[i] = bn_vec3_message(cos(up) * sin(around), sin(up), -cos(up) * cos(around));
        spec->sun_path[i] = &spec->suns[i];
    }
    spec->sampling.sun_path = spec->sun_path;
    spec->sampling.n_sun_path = SUN_PATH_POINTS;
    spec->display.n_group_gains = 0;
    spec->scale = 24 * (day.end - day.start);
}

static bool trace(const grid_spec *spec, const bn_quantity_task *task, bn_error *err) {
    const Bn__Grid *grid = spec->sampling.grids[0];
    bool once = spec->sampling.n_sun_path > 0, ok = true;
    bn_hidden_render render = bn_hidden_render_open(task->render, &spec->spec);
    uint32_t samples = once ? SUN_SAMPLES : bn_readings_first_samples(grid->columns * grid->rows);
    while (ok && samples > 0) {
        bn_bytes pfm = {0};
        bn_readings readings = {0};
        ok = bn_hidden_render_image(&render, samples, BN__IMAGE_REQUEST__FORMAT__PFM, &pfm, err) &&
             bn_readings_from_pfm(pfm, &spec->sampling, samples, spec->scale, &readings, err);
        samples = ok && !once ? bn_readings_next_samples(&readings, task->order->error) : 0;
        if (ok)
            task->report(task->context, &readings,
                         samples ? (double)readings.samples / samples : 1);
        free(readings.points);
        free(pfm.data);
    }
    bn_hidden_render_close(&render);
    return ok;
}

bool bn_quantity_measure(bn_quantity_kind kind, const bn_quantity_task *task, bn_error *err) {
    Bn__Grid *grid = bn_plane_grid(task->plane);
    grid_spec spec;
    begin_spec(&spec, task, &grid);
    if (kind == BN_DAYLIGHT_FACTOR) light_by_overcast_sky(&spec);
    if (kind == BN_SUN_HOURS) follow_sun(&spec, task);
    bool ok = trace(&spec, task, err);
    bn_message_free(grid);
    return ok;
}
