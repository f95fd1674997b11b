/* One scan-line part of 32-bit floats: half floats would clip a sun, and blur a position. */
#include <openexr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/display/encode.h"

enum { MAX_NAME = 256, ROWS_PER_CHUNK = 16 /* ZIP's. */ };

typedef struct {
    const bn_layer *layers;
    size_t layer_count;
    bn_bytes file;
    size_t capacity;
} writer;

static int64_t write_at(exr_const_context_t exr, void *context, const void *bytes, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    writer *w = context;
    w->file.data = bn_reserve(w->file.data, &w->capacity, offset + size, 1);
    memcpy(w->file.data + offset, bytes, size);
    if (offset + size > w->file.size) w->file.size = offset + size;
    return (int64_t)size;
}

/* The result code says enough, and the default handler prints. */
static void ignore_error(exr_const_context_t exr, exr_result_t code, const char *message) {}

/* Planes are numbered through the layers, three to each. */
static void name_plane(const writer *w, size_t plane, char name[MAX_NAME]) {
    const char *layer = w->layers[plane / 3].name;
    snprintf(name, MAX_NAME, "%s%s%c", layer, *layer ? "." : "", "RGB"[plane % 3]);
}

static const float *plane_called(const writer *w, const char *wanted) {
    for (size_t plane = 0;; plane++) {
        char name[MAX_NAME];
        name_plane(w, plane, name);
        if (strcmp(name, wanted) == 0) return w->layers[plane / 3].picture->rgb[plane % 3];
    }
}

static exr_result_t write_header(exr_context_t exr, const writer *w) {
    const bn_picture *first = w->layers[0].picture;
    int part = 0;
    exr_result_t result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(exr, part, (int32_t)first->width,
                                                     (int32_t)first->height, EXR_COMPRESSION_ZIP);
    if (!result) result = exr_set_zip_compression_level(exr, part, 1);
    for (size_t plane = 0; !result && plane < 3 * w->layer_count; plane++) {
        char name[MAX_NAME];
        name_plane(w, plane, name);
        result =
            exr_add_channel(exr, part, name, EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    return result ? result : exr_write_header(exr);
}

static exr_result_t write_chunk(exr_context_t exr, const writer *w, uint32_t y) {
    size_t width = w->layers[0].picture->width;
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t pipeline = {0};
    exr_result_t result = exr_write_scanline_chunk_info(exr, 0, (int)y, &chunk);
    if (!result) result = exr_encoding_initialize(exr, 0, &chunk, &pipeline);
    if (result) return result;
    for (int i = 0; i < pipeline.channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        const float *plane = plane_called(w, channel->channel_name);
        channel->encode_from_ptr = (const uint8_t *)(plane + y * width);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = (int32_t)(width * sizeof(float));
    }
    result = exr_encoding_choose_default_routines(exr, 0, &pipeline);
    if (!result) result = exr_encoding_run(exr, 0, &pipeline);
    exr_encoding_destroy(exr, &pipeline);
    return result;
}

bool bn_encode_exr(const bn_layer *layers, size_t count, bn_bytes *out, bn_error *err) {
    writer w = {layers, count};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = &w;
    setup.write_fn = write_at;
    setup.error_handler_fn = ignore_error;
    exr_context_t exr = NULL;
    exr_result_t result = exr_start_write(&exr, "memory", EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result) result = write_header(exr, &w);
    for (uint32_t y = 0; !result && y < layers[0].picture->height; y += ROWS_PER_CHUNK)
        result = write_chunk(exr, &w, y);
    exr_result_t finished = exr_finish(&exr);
    if (!result) result = finished;
    if (result) {
        free(w.file.data);
        return bn_fail(err, "encode an EXR: %s", exr_get_default_error_message(result));
    }
    *out = w.file;
    return true;
}
