#include "services/direct/control/image_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/memory.h"
#include "shared/display/display.h"
#include "shared/display/encode.h"

enum { JPEG_QUALITY = 95, BITMAP_BYTES = 4 };

static const struct {
    Bn__Pass pass;
    const char *name;
} LAYERS[] = {
    {BN__PASS__BEAUTY, "beauty"},   {BN__PASS__DIRECT, "direct"}, {BN__PASS__INDIRECT, "indirect"},
    {BN__PASS__ALBEDO, "albedo"},   {BN__PASS__NORMAL, "normal"}, {BN__PASS__POSITION, "position"},
    {BN__PASS__SAMPLES, "samples"},
};

typedef struct {
    Bn__Pass pass;
    const char *name;
    bn_picture rows; /* Those that wait to be written. */
} layer;

typedef struct {
    bn_image_order *order;
    int fd;
    bn_pool *pool;
    const atomic_bool *cancel;
    bn_picture_shape shape;
    Bn__Gather gather;
    bn_filter_scratch *scratch;
    bn_picture gathered;
    layer layers[1 + BN_COUNT(LAYERS)]; /* The pass that was asked for comes first. */
    size_t layer_count;
} writer;

static bool has_floats(const Bn__ImageRequest *request) {
    return request->format == BN__IMAGE_REQUEST__FORMAT__EXR ||
           request->format == BN__IMAGE_REQUEST__FORMAT__PFM;
}

static bool has_layers(const Bn__ImageRequest *request) {
    return request->layers && request->format == BN__IMAGE_REQUEST__FORMAT__EXR;
}

uint64_t bn_image_footprint(const Bn__ImageRequest *request, bn_picture_shape shape,
                            uint32_t strip_rows, bool from_bands) {
    uint32_t height = bn_strip_height(shape, strip_rows);
    uint64_t pixels = (uint64_t)shape.width * shape.height;
    uint64_t pixel_bytes = has_floats(request)
                               ? sizeof(bn_vec3) * (has_layers(request) ? BN_COUNT(LAYERS) + 1 : 1)
                               : BITMAP_BYTES;
    uint64_t gathering =
        bn_gather_footprint(shape, height) + (from_bands ? bn_film_footprint(shape, height) : 0);
    /* In an answer, the file is held once more as the message. */
    uint64_t answer = request->file ? 0 : 2 * pixel_bytes * pixels;
    if (has_floats(request))
        return MAX(gathering + pixel_bytes * shape.width * strip_rows + answer / 2, answer);
    /* Metering needs the whole picture. */
    return sizeof(bn_vec3) * pixels + MAX(gathering, 2 * pixel_bytes * pixels);
}

static void list_layers(writer *w) {
    const Bn__ImageRequest *request = w->order->request;
    w->layers[w->layer_count++] = (layer){request->pass, ""};
    for (size_t i = 0; has_layers(request) && i < BN_COUNT(LAYERS); i++)
        if (LAYERS[i].pass != request->pass)
            w->layers[w->layer_count++] = (layer){LAYERS[i].pass, LAYERS[i].name};
}

/* Gathers the rows from `first` up to `end` into each layer's picture, `at` rows from its top. */
static bool gather_rows(writer *w, uint32_t first, uint32_t end, uint32_t at, bn_error *err) {
    bn_strips *strips = &w->order->strips;
    if (!bn_strips_read(strips, first, end, w->pool, w->cancel, err)) return false;
    size_t width = w->shape.width;
    for (layer *each = w->layers; each < w->layers + w->layer_count; each++) {
        bool is_all = end - first == w->shape.height;
        if (!bn_gather(w->scratch, w->pool, &strips->input, &w->gather, each->pass, w->cancel,
                       is_all ? &each->rows : &w->gathered, err))
            return false;
        for (size_t color = 0; !is_all && color < 3; color++)
            memcpy(each->rows.rgb[color] + at * width,
                   w->gathered.rgb[color] + strips->skipped_rows * width,
                   (end - first) * width * sizeof(float));
    }
    return true;
}

static void resize_layers(writer *w, uint32_t rows) {
    for (size_t i = 0; i < w->layer_count; i++)
        bn_picture_resize(&w->layers[i].rows, w->shape.width, rows);
}

static uint32_t strip_end(const writer *w, uint32_t first) {
    return MIN(first + w->order->strip_rows, w->shape.height);
}

static void stop_gathering(writer *w) {
    bn_strips_unload(&w->order->strips);
    bn_filter_scratch_destroy(g_steal_pointer(&w->scratch));
    bn_picture_free(&w->gathered);
}

static bool gather_whole(writer *w, bn_error *err) {
    resize_layers(w, w->shape.height);
    for (uint32_t first = 0; first < w->shape.height; first = strip_end(w, first))
        if (!gather_rows(w, first, strip_end(w, first), first, err)) return false;
    stop_gathering(w);
    return true;
}

static bool write_bytes(const writer *w, bn_bytes bytes, bn_error *err) {
    bool ok = bn_write_all(w->fd, bytes.data, bytes.size) || bn_fail_system(err, "write the image");
    free(bytes.data);
    return ok;
}

static bool write_bitmap(writer *w, bn_error *err) {
    if (!gather_whole(w, err)) return false;
    bn_image_order *order = w->order;
    layer *only = &w->layers[0];
    float stops = bn_exposure_adapt(&order->exposure, order->display, only->pass, &only->rows, 1);
    bn_bitmap bitmap = {0};
    bn_display(w->pool, &only->rows, only->pass, order->display, stops, &bitmap);
    bn_picture_free(&only->rows);
    bn_bytes file;
    bool ok = order->request->format == BN__IMAGE_REQUEST__FORMAT__JPEG
                  ? bn_encode_jpeg(&bitmap, JPEG_QUALITY, &file, err)
                  : bn_encode_png(&bitmap, &file, err);
    bn_bitmap_free(&bitmap);
    return ok && write_bytes(w, file, err);
}

/* Its rows run from the bottom, so the strips do too. */
static bool write_pfm(writer *w, bn_error *err) {
    uint32_t width = w->shape.width, rows = w->order->strip_rows;
    if (dprintf(w->fd, "PF\n%u %u\n-1.0\n", width, w->shape.height) < 0)
        return bn_fail_system(err, "write the image");
    g_autofree bn_vec3 *row = g_new(bn_vec3, width);
    for (uint32_t strip = (w->shape.height + rows - 1) / rows; strip-- > 0;) {
        uint32_t first = strip * rows, end = strip_end(w, first);
        resize_layers(w, end - first);
        if (!gather_rows(w, first, end, 0, err)) return false;
        for (size_t y = end - first; y-- > 0;) {
            for (size_t x = 0; x < width; x++)
                row[x] = bn_planes_get(w->layers[0].rows.rgb, y * width + x);
            if (!bn_write_all(w->fd, row, width * sizeof *row))
                return bn_fail_system(err, "write the image");
        }
    }
    return true;
}

static bool write_exr(writer *w, bn_error *err) {
    bn_layer layers[BN_COUNT(w->layers)];
    for (size_t i = 0; i < w->layer_count; i++)
        layers[i] = (bn_layer){w->layers[i].name, &w->layers[i].rows};
    bn_bytes file;
    return gather_whole(w, err) && bn_encode_exr(layers, w->layer_count, &file, err) &&
           write_bytes(w, file, err);
}

bool bn_image_write(bn_image_order *order, int fd, bn_pool *pool, const atomic_bool *cancel,
                    bn_error *err) {
    writer w = {order,
                fd,
                pool,
                cancel,
                bn_shape_of(order->strips.render->spec),
                bn_strips_gather(&order->strips, order->display->gather, pool, cancel),
                bn_filter_scratch_create()};
    list_layers(&w);
    Bn__ImageRequest__Format format = order->request->format;
    bool ok = format == BN__IMAGE_REQUEST__FORMAT__EXR   ? write_exr(&w, err)
              : format == BN__IMAGE_REQUEST__FORMAT__PFM ? write_pfm(&w, err)
                                                         : write_bitmap(&w, err);
    stop_gathering(&w);
    for (size_t i = 0; i < w.layer_count; i++) bn_picture_free(&w.layers[i].rows);
    return ok;
}
