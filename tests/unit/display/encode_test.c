/* Each format is read back by its library's decoder. */
#include <fcntl.h>
#include <openexr.h>
#include <png.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <turbojpeg.h>
#include <unistd.h>

#include "shared/base/rng.h"
#include "shared/display/encode.h"
#include "shared/display/exr.h"
#include "tests/unit/check.h"

enum { WIDTH = 21, HEIGHT = 19, PIXELS = WIDTH * HEIGHT };
/* Enough for several chunks to be compressed at once. */
enum { EXR_HEIGHT = 211, EXR_PIXELS = WIDTH * EXR_HEIGHT };

static bn_bitmap gradient(void) {
    bn_bitmap bitmap = {0};
    bn_bitmap_resize(&bitmap, WIDTH, HEIGHT);
    for (size_t i = 0; i < PIXELS; i++)
        memcpy(bitmap.rgbx + 4 * i, (uint8_t[]){i % WIDTH * 5, i / WIDTH * 5, 200, 7}, 4);
    return bitmap;
}

static void assert_same_colors(const uint8_t *rgb, const bn_bitmap *bitmap, int tolerance) {
    for (size_t i = 0; i < 3 * PIXELS; i++) {
        uint8_t want = bitmap->rgbx[i / 3 * 4 + i % 3];
        assert_near(rgb[i], want, tolerance);
    }
}

static void test_png_is_lossless(void **state) {
    bn_bitmap bitmap = gradient();
    bn_bytes file;
    bn_error err;
    assert_true(bn_encode_png(&bitmap, &file, &err));
    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t rgb[3 * PIXELS];
    assert_true(png_image_begin_read_from_memory(&image, file.data, file.size));
    assert_int_equal(image.format, PNG_FORMAT_RGB);
    assert_true(png_image_finish_read(&image, NULL, rgb, 0, NULL));
    assert_same_colors(rgb, &bitmap, 0);
    free(file.data);
    bn_bitmap_free(&bitmap);
}

static void test_jpeg_is_close_and_keeps_colour_at_high_quality(void **state) {
    bn_bitmap bitmap = gradient();
    tjhandle decoder = tjInitDecompress();
    for (int quality = 89; quality <= 90; quality++) {
        bn_bytes file;
        bn_error err;
        assert_true(bn_encode_jpeg(&bitmap, quality, &file, &err));
        int width, height, chroma;
        uint8_t rgb[3 * PIXELS];
        assert_false(tjDecompressHeader2(decoder, file.data, file.size, &width, &height, &chroma));
        assert_int_equal(chroma, quality == 90 ? TJSAMP_444 : TJSAMP_420);
        assert_false(tjDecompress2(decoder, file.data, file.size, rgb, 0, 0, 0, TJPF_RGB, 0));
        assert_same_colors(rgb, &bitmap, 8);
        free(file.data);
    }
    tjDestroy(decoder);
    bn_bitmap_free(&bitmap);
}

static void test_an_empty_bitmap_is_an_error(void **state) {
    bn_bytes file;
    bn_error err;
    assert_false(bn_encode_jpeg(&(bn_bitmap){0}, 80, &file, &err));
    assert_contains(err.text, "JPEG");
}

static void test_pfm_runs_from_the_bottom(void **state) {
    float red[] = {1, 2}, green[] = {3, 4}, blue[] = {5, 6};
    bn_bytes file = bn_encode_pfm(&(bn_picture){1, 2, {red, green, blue}});
    const float values[] = {2, 4, 6, 1, 3, 5};
    assert_int_equal(file.size, 12 + sizeof values);
    assert_memory_equal(file.data, "PF\n1 2\n-1.0\n", 12);
    assert_memory_equal(file.data + 12, values, sizeof values);
    free(file.data);
}

static int64_t read_at(exr_const_context_t exr, void *context, void *to, uint64_t size,
                       uint64_t offset, exr_stream_error_func_ptr_t report) {
    const bn_bytes *file = context;
    if (offset + size > file->size) size = file->size - offset;
    memcpy(to, file->data + offset, size);
    return (int64_t)size;
}

static void assert_channel(bn_bytes *file, const char *name, const float *want) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = file;
    setup.read_fn = read_at;
    exr_context_t exr;
    assert_false(exr_start_read(&exr, "memory", &setup));
    float got[EXR_PIXELS] = {0}, others[EXR_PIXELS];
    for (int y = 0; y < EXR_HEIGHT; y += 16) {
        exr_chunk_info_t chunk;
        exr_decode_pipeline_t pipeline = {0};
        assert_false(exr_read_scanline_chunk_info(exr, 0, y, &chunk));
        assert_false(exr_decoding_initialize(exr, 0, &chunk, &pipeline));
        for (int i = 0; i < pipeline.channel_count; i++) {
            exr_coding_channel_info_t *channel = &pipeline.channels[i];
            float *to = strcmp(channel->channel_name, name) == 0 ? got : others;
            channel->decode_to_ptr = (uint8_t *)(to + y * WIDTH);
            channel->user_pixel_stride = sizeof(float);
            channel->user_line_stride = WIDTH * sizeof(float);
        }
        assert_false(exr_decoding_choose_default_routines(exr, 0, &pipeline));
        assert_false(exr_decoding_run(exr, 0, &pipeline));
        exr_decoding_destroy(exr, &pipeline);
    }
    exr_finish(&exr);
    assert_memory_equal(got, want, sizeof got);
}

static void test_exr_keeps_every_bit_of_every_layer(void **state) {
    static float ramps[3][EXR_PIXELS], noise[3][EXR_PIXELS];
    bn_rng rng = bn_rng_seed(1);
    for (size_t c = 0; c < 3; c++)
        for (size_t i = 0; i < EXR_PIXELS; i++) {
            ramps[c][i] = 1e5f * (float)(i + c);
            uint32_t bits = (uint32_t)bn_rng_next(&rng) & ~(1u << 23); /* Finite. */
            memcpy(&noise[c][i], &bits, sizeof bits);
        }
    bn_pool *pool = bn_pool_create(3);
    const char *const names[] = {"R", "G", "B", "direct.G", "A"};
    /* The first three alone do not compress, and are stored as they are. */
    for (size_t count = 3; count <= 5; count += 2) {
        const float *planes[] = {noise[0], noise[1], noise[2], ramps[1], ramps[2]};
        bn_error err;
        int fd = memfd_create("exr", 0);
        bn_exr_writer *writer =
            bn_exr_begin(fd, &(bn_exr_header){WIDTH, EXR_HEIGHT, names, count}, &err);
        assert_true(bn_exr_add_rows(writer, pool, planes, BN_EXR_CHUNK_ROWS, &err));
        for (size_t i = 0; i < count; i++) planes[i] += BN_EXR_CHUNK_ROWS * WIDTH;
        assert_true(bn_exr_add_rows(writer, pool, planes, EXR_HEIGHT - BN_EXR_CHUNK_ROWS, &err));
        assert_true(bn_exr_end(writer, &err));
        static uint8_t bytes[sizeof noise * 3];
        bn_bytes file = {bytes, (size_t)pread(fd, bytes, sizeof bytes, 0)};
        close(fd);
        assert_channel(&file, "R", noise[0]);
        assert_channel(&file, "B", noise[2]);
        if (count == 5) assert_channel(&file, "direct.G", ramps[1]);
        if (count == 5) assert_channel(&file, "A", ramps[2]);
    }
    bn_pool_destroy(pool);
}

static void test_an_exr_on_a_full_disk_says_so(void **state) {
    int fd = open("/dev/full", O_WRONLY);
    bn_error err;
    assert_null(bn_exr_begin(fd, &(bn_exr_header){WIDTH, HEIGHT, (const char *[]){"R"}, 1}, &err));
    assert_contains(err.text, "No space left");
    close(fd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_png_is_lossless),
        cmocka_unit_test(test_jpeg_is_close_and_keeps_colour_at_high_quality),
        cmocka_unit_test(test_an_empty_bitmap_is_an_error),
        cmocka_unit_test(test_pfm_runs_from_the_bottom),
        cmocka_unit_test(test_exr_keeps_every_bit_of_every_layer),
        cmocka_unit_test(test_an_exr_on_a_full_disk_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
