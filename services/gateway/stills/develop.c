#include "services/gateway/stills/develop.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "services/gateway/stills/light_file.h"
#include "services/gateway/stills/panorama.h"
#include "shared/display/display.h"
#include "shared/display/encode.h"
#include "shared/display/exr.h"

/* The preview is the client's first picture, which must come quickly over a slow link. */
static const struct {
    double most_pixels;
    int quality;
    size_t most_bytes;
} SIZES[BN_STILL_SIZES] = {
    {360 * 220, 80, SIZE_MAX}, {1920 * 1080, 86, 380000}, {INFINITY, 95, SIZE_MAX}};
enum { FULL_SIZE = BN_STILL_SIZES - 1, QUALITY_STEP = 8 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_picture, bn_picture_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bn_bitmap, bn_bitmap_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bn_pool, bn_pool_destroy)

void bn_still_jpegs_clear(bn_still_jpegs *jpegs) {
    for (size_t i = 0; i < BN_STILL_SIZES; i++) g_clear_pointer(&jpegs->jpegs[i].data, free);
}

static bool read_grey(const char *path, const bn_snapshot *snapshot, const char *channel,
                      bn_picture *out, bn_error *err) {
    g_autofree float *plane = bn_light_file_read_channel(path, channel, err);
    if (!plane) return false;
    bn_picture_resize(out, snapshot->settings.width, snapshot->settings.height);
    for (size_t color = 0; color < 3; color++)
        memcpy(out->rgb[color], plane, sizeof *plane * out->width * out->height);
    return true;
}

/* The pass that was ordered is the main layer, and the others have their names. */
static bool read_pass(const char *path, const bn_snapshot *snapshot, Bn__Pass pass, bn_picture *out,
                      bn_error *err) {
    if (pass == BN__PASS__ALPHA || pass == BN__PASS__DEPTH)
        return read_grey(path, snapshot, pass == BN__PASS__ALPHA ? "A" : "Z", out, err);
    const char *name = protobuf_c_enum_descriptor_get_value(&bn__pass__descriptor, (int)pass)->name;
    g_autofree char *layer = g_ascii_strdown((int)pass == snapshot->settings.pass ? "" : name, -1);
    if (bn_light_file_read(path, layer, out, err)) return true;
    if (err->kind == BN_ERR_MISSING)
        bn_error_raise(err, BN_ERR_CONFLICT, "this still was ordered without its other passes");
    return false;
}

static bool show_pass(const char *path, const bn_snapshot *snapshot, Bn__Pass pass, bn_pool *pool,
                      bn_look *look, bn_bitmap *out, bn_error *err) {
    Bn__Gather gather;
    Bn__Display display = bn_settings_display(&snapshot->settings, &gather);
    g_auto(bn_picture) picture = {0};
    if (!read_pass(path, snapshot, pass, &picture, err)) return false;
    if (pass == BN__PASS__BEAUTY)
        picture.unlit = bn_light_file_read_channel(path, "unlit.R", &(bn_error){0});
    *look = bn_look_resolve(&picture, &display);
    bn_legend_draw(out, bn_display_look(pool, &picture, pass, &display, *look, out), pass,
                   bn_light_file_is_in_nits(path));
    return true;
}

static void tag(const bn_snapshot *snapshot, const bn_bitmap *bitmap, bn_bytes *file) {
    if (snapshot->camera.projection == BN_PANORAMA)
        bn_panorama_tag(file, bitmap->width, bitmap->height);
}

static bool encode_size(const bn_snapshot *snapshot, const bn_bitmap *whole, size_t size,
                        bn_pool *pool, bn_bytes *out, bn_error *err) {
    g_auto(bn_bitmap) smaller = {0};
    double scale = sqrt(SIZES[size].most_pixels / whole->width / whole->height);
    if (scale < 1) {
        bn_bitmap_resize(&smaller, (uint32_t)ceil(whole->width * scale),
                         (uint32_t)ceil(whole->height * scale));
        bn_bitmap_resample(pool, whole, &smaller);
    }
    const bn_bitmap *bitmap = scale < 1 ? &smaller : whole;
    for (int quality = SIZES[size].quality;; quality -= QUALITY_STEP) {
        if (!bn_encode_jpeg(bitmap, quality, out, err)) return false;
        if (out->size <= SIZES[size].most_bytes || quality <= QUALITY_STEP) break;
        g_clear_pointer(&out->data, free);
    }
    tag(snapshot, bitmap, out);
    return true;
}

bool bn_develop_jpegs(const char *light_path, const bn_snapshot *snapshot, bn_still_jpegs *out,
                      bn_error *err) {
    g_autoptr(bn_pool) pool = bn_pool_create(1);
    g_auto(bn_bitmap) bitmap = {0};
    bn_look look;
    if (!show_pass(light_path, snapshot, snapshot->settings.pass, pool, &look, &bitmap, err))
        return false;
    out->exposure_stops = look.exposure_stops;
    out->white_k = look.white_balance_k;
    for (size_t size = 0; size < BN_STILL_SIZES; size++)
        if (!encode_size(snapshot, &bitmap, size, pool, &out->jpegs[size], err)) return false;
    return true;
}

static bool write_exr(int fd, const char *path, const bn_snapshot *snapshot, Bn__Pass pass,
                      bn_error *err) {
    static const char *const channels[] = {"R", "G", "B", "A", "Z"};
    g_auto(bn_picture) picture = {0};
    if (!read_pass(path, snapshot, pass, &picture, err)) return false;
    g_autofree float *alpha = bn_light_file_read_channel(path, "A", err);
    g_autofree float *depth = bn_light_file_read_channel(path, "Z", err);
    bn_exr_header header = {picture.width,
                            picture.height,
                            channels,
                            G_N_ELEMENTS(channels),
                            bn_light_file_is_in_nits(path),
                            snapshot->camera.projection == BN_PANORAMA};
    bn_exr_writer *writer = alpha && depth ? bn_exr_begin(fd, &header, err) : NULL;
    if (!writer) return false;
    const float *planes[] = {picture.rgb[0], picture.rgb[1], picture.rgb[2], alpha, depth};
    g_autoptr(bn_pool) pool = bn_pool_create(1);
    bool added = bn_exr_add_rows(writer, pool, planes, picture.height, err);
    return bn_exr_end(writer, err) && added;
}

int bn_develop_exr(const char *light_path, const bn_snapshot *snapshot, Bn__Pass pass,
                   bn_error *err) {
    int fd = memfd_create("still", MFD_CLOEXEC);
    if (fd < 0) bn_error_set_system(err, "make the EXR");
    if (fd < 0 || write_exr(fd, light_path, snapshot, pass, err)) return fd;
    close(fd);
    return -1;
}

bool bn_develop_file(const char *light_path, const bn_snapshot *snapshot,
                     const Bn__ImageRequest *request, bn_bytes *out, bn_error *err) {
    if (request->format == BN__IMAGE_REQUEST__FORMAT__PFM) {
        g_auto(bn_picture) picture = {0};
        if (!read_pass(light_path, snapshot, request->pass, &picture, err)) return false;
        *out = bn_encode_pfm(&picture);
        return true;
    }
    g_autoptr(bn_pool) pool = bn_pool_create(1);
    g_auto(bn_bitmap) bitmap = {0};
    if (!show_pass(light_path, snapshot, request->pass, pool, &(bn_look){0}, &bitmap, err))
        return false;
    if (request->format == BN__IMAGE_REQUEST__FORMAT__JPEG)
        return encode_size(snapshot, &bitmap, FULL_SIZE, pool, out, err);
    if (!bn_encode_png(&bitmap, out, err)) return false;
    tag(snapshot, &bitmap, out);
    return true;
}
