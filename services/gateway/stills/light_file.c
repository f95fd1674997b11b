#include "services/gateway/stills/light_file.h"

#include <glib.h>
#include <openexr.h>
#include <string.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"

typedef struct {
    exr_context_t exr;
    uint32_t width, height;
    size_t count;
    const char *names[3];
    float *planes[3];
} reader;

/* The result code says enough, and the default handler prints. */
static void ignore_error(exr_const_context_t exr, exr_result_t code, const char *message) {}

static bool check(exr_result_t result, bn_error *err) {
    return !result || bn_refuse(err, BN_ERR_UNAVAILABLE, "read the still's light: %s",
                                exr_get_default_error_message(result));
}

static bool has_channel(const exr_attr_chlist_t *channels, const char *name) {
    for (int i = 0; i < channels->num_channels; i++)
        if (strcmp(channels->entries[i].name.str, name) == 0) return true;
    return false;
}

static bool open_file(reader *r, const char *path, bn_error *err) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = ignore_error;
    setup.max_image_width = setup.max_image_height = BN_MAX_PICTURE_SIDE;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *channels = NULL;
    if (!check(exr_start_read(&r->exr, path, &setup), err) ||
        !check(exr_get_data_window(r->exr, 0, &window), err) ||
        !check(exr_get_channels(r->exr, 0, &channels), err))
        return false;
    r->width = (uint32_t)window.max.x + 1;
    r->height = (uint32_t)window.max.y + 1;
    if (window.min.x || window.min.y) return check(EXR_ERR_FILE_BAD_HEADER, err);
    for (size_t i = 0; i < r->count; i++)
        if (!has_channel(channels, r->names[i]))
            return bn_refuse(err, BN_ERR_MISSING, "the still has no channel %s", r->names[i]);
    return true;
}

static float *plane_for(const reader *r, const char *channel) {
    for (size_t i = 0; i < r->count; i++)
        if (strcmp(r->names[i], channel) == 0) return r->planes[i];
    return NULL;
}

/* Channels that are not wanted go to `spare`, since OpenEXR 3.1 cannot always skip them. */
static exr_result_t read_chunk(const reader *r, const exr_chunk_info_t *chunk, float *spare) {
    exr_decode_pipeline_t pipeline = {0};
    exr_result_t result = exr_decoding_initialize(r->exr, 0, chunk, &pipeline);
    if (result) return result;
    for (int i = 0; i < pipeline.channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        float *plane = plane_for(r, channel->channel_name);
        channel->decode_to_ptr =
            (uint8_t *)(plane ? plane + (size_t)chunk->start_y * r->width : spare);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = (int32_t)(r->width * sizeof(float));
    }
    result = exr_decoding_choose_default_routines(r->exr, 0, &pipeline);
    if (!result) result = exr_decoding_run(r->exr, 0, &pipeline);
    exr_decoding_destroy(r->exr, &pipeline);
    return result;
}

static bool read_planes(const reader *r, bn_error *err) {
    int32_t rows = 1;
    exr_result_t result = exr_get_scanlines_per_chunk(r->exr, 0, &rows);
    g_autofree float *spare = bn_alloc((size_t)rows * r->width, sizeof(float));
    for (uint32_t y = 0; !result && y < r->height; y += (uint32_t)rows) {
        exr_chunk_info_t chunk;
        result = exr_read_scanline_chunk_info(r->exr, 0, (int)y, &chunk);
        if (!result) result = read_chunk(r, &chunk, spare);
    }
    return check(result, err);
}

bool bn_light_file_read(const char *path, const char *layer, bn_picture *out, bn_error *err) {
    char names[3][64];
    for (int i = 0; i < 3; i++)
        g_snprintf(names[i], sizeof names[i], "%s%s%c", layer, *layer ? "." : "", "RGB"[i]);
    reader r = {.count = 3, .names = {names[0], names[1], names[2]}};
    bool ok = open_file(&r, path, err);
    if (ok) {
        bn_picture_resize(out, r.width, r.height);
        memcpy(r.planes, out->rgb, sizeof r.planes);
        ok = read_planes(&r, err);
    }
    exr_finish(&r.exr);
    return ok;
}

float *bn_light_file_read_channel(const char *path, const char *channel, bn_error *err) {
    reader r = {.count = 1, .names = {channel}};
    if (open_file(&r, path, err)) {
        r.planes[0] = bn_alloc((size_t)r.width * r.height, sizeof(float));
        if (!read_planes(&r, err)) g_clear_pointer(&r.planes[0], free);
    }
    exr_finish(&r.exr);
    return r.planes[0];
}

bool bn_light_file_is_in_nits(const char *path) {
    reader r = {0};
    bool in_nits = open_file(&r, path, &(bn_error){0}) &&
                   exr_attr_get_float(r.exr, 0, "whiteLuminance", &(float){0}) == EXR_ERR_SUCCESS;
    exr_finish(&r.exr);
    return in_nits;
}
