#include "services/gateway/measure/pictures.h"

#include "shared/base/message.h"
#include "shared/scene/values.h"

/* Half a printed page each. The time limit keeps the request within a proxy's patience. */
enum { WIDTH = 840, HEIGHT = 472, SAMPLES = 16, METER_SAMPLES = 8, MOST_SECONDS = 12 };

static bool render(bn_hidden_render_config config, const Bn__RenderSpec *spec, uint32_t samples,
                   bn_bytes *jpeg, bn_error *err) {
    bn_hidden_render picture = bn_hidden_render_open(config, spec);
    bool ok = bn_hidden_render_image(&picture, samples, BN__IMAGE_REQUEST__FORMAT__JPEG, jpeg, err);
    bn_hidden_render_close(&picture);
    return ok;
}

bool bn_report_pictures_render(bn_hidden_render_config config, const Bn__RenderSpec *spec,
                               bn_report_pictures *out, bn_error *err) {
    Bn__Sampling sampling = *spec->sampling;
    sampling.width = WIDTH;
    sampling.height = spec->camera->panorama ? WIDTH / 2 : HEIGHT;
    Bn__Goal goal = BN__GOAL__INIT;
    goal.quality = BN__GOAL__QUALITY__FINAL;
    BN_SET(&goal, seconds, MOST_SECONDS);
    Bn__Display display = *spec->display;
    display.gather = &(Bn__Gather)BN__GATHER__INIT;
    Bn__RenderSpec picture = *spec;
    picture.sampling = &sampling;
    picture.goal = &goal;
    picture.display = &display;
    out->origin = *spec->camera->position;
    out->camera = bn_camera_make(spec->camera, &out->origin, sampling.width, sampling.height);

    BN_SET(&sampling, meter, false);
    BN_SET(&display, pass, BN__PASS__BEAUTY);
    if (!render(config, &picture, SAMPLES, &out->beauty, err)) return false;
    BN_SET(&sampling, meter, true);
    BN_SET(&display, pass, BN__PASS__ILLUMINANCE);
    return render(config, &picture, METER_SAMPLES, &out->false_color, err);
}
