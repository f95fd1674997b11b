#include "shared/display/exr.h"

#include <errno.h>
#include <glib.h>
#include <openexr.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/memory.h"

struct bn_exr_writer {
    bn_exr_header header;
    int fd, write_errno;
    exr_context_t exr;
    uint32_t rows_written;
    bool failed;
};

static int64_t write_at(exr_const_context_t exr, void *context, const void *bytes, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    bn_exr_writer *w = context;
    for (uint64_t done = 0; done < size;) {
        ssize_t more =
            pwrite(w->fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (more < 0 && errno != EINTR) {
            w->write_errno = errno;
            return -1;
        }
        if (more > 0) done += (uint64_t)more;
    }
    return (int64_t)size;
}

/* The result code says enough, and the default handler prints. */
static void ignore_error(exr_const_context_t exr, exr_result_t code, const char *message) {}

static bool check(bn_exr_writer *w, exr_result_t result, bn_error *err) {
    if (!result) return true;
    w->failed = true;
    errno = w->write_errno;
    if (w->write_errno) return bn_fail_system(err, "write an EXR");
    return bn_fail(err, "write an EXR: %s", exr_get_default_error_message(result));
}

static exr_result_t write_header(exr_context_t exr, const bn_exr_header *header) {
    int part = 0;
    exr_result_t result = exr_set_longname_support(exr, 1);
    if (!result) result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(exr, part, (int32_t)header->width,
                                                     (int32_t)header->height, EXR_COMPRESSION_ZIP);
    if (!result) result = exr_set_zip_compression_level(exr, part, 1);
    if (!result && header->in_nits) result = exr_attr_set_float(exr, part, "whiteLuminance", 1);
    if (!result && header->latlong)
        result = exr_attr_set_envmap(exr, part, "envmap", EXR_ENVMAP_LATLONG);
    for (size_t i = 0; !result && i < header->channel_count; i++)
        result = exr_add_channel(exr, part, header->channels[i], EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(exr);
}

bn_exr_writer *bn_exr_begin(int fd, const bn_exr_header *header, bn_error *err) {
    bn_exr_writer *w = bn_alloc(1, sizeof *w);
    *w = (bn_exr_writer){*header, fd};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = w;
    setup.write_fn = write_at;
    setup.error_handler_fn = ignore_error;
    exr_result_t result = exr_start_write(&w->exr, "picture", EXR_WRITE_FILE_DIRECTLY, &setup);
    if (check(w, result ? result : write_header(w->exr, header), err)) return w;
    bn_exr_end(w, err);
    return NULL;
}

/* The library sorts the channels by name. */
static size_t index_of(const bn_exr_header *header, const char *name) {
    size_t index = 0;
    while (strcmp(header->channels[index], name) != 0) index++;
    return index;
}

/* Chunks are compressed side by side, but must be written in order. */
typedef struct {
    const bn_exr_writer *writer;
    const float *const *planes;
    uint32_t first_row; /* Of the planes. */
    exr_encode_pipeline_t *pipelines;
    exr_result_t *results;
} chunk_work;

static exr_result_t leave_for_later(exr_encode_pipeline_t *pipeline) { return EXR_ERR_SUCCESS; }

static exr_result_t compress(const chunk_work *work, uint32_t row,
                             exr_encode_pipeline_t *pipeline) {
    const bn_exr_writer *w = work->writer;
    size_t width = w->header.width;
    exr_chunk_info_t chunk;
    exr_result_t result =
        exr_write_scanline_chunk_info(w->exr, 0, (int)(w->rows_written + row), &chunk);
    if (!result) result = exr_encoding_initialize(w->exr, 0, &chunk, pipeline);
    if (result) return result;
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        const float *plane = work->planes[index_of(&w->header, channel->channel_name)];
        channel->encode_from_ptr = (const uint8_t *)(plane + row * width);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = (int32_t)(width * sizeof(float));
    }
    result = exr_encoding_choose_default_routines(w->exr, 0, pipeline);
    pipeline->yield_until_ready_fn = pipeline->write_fn = leave_for_later;
    return result ? result : exr_encoding_run(w->exr, 0, pipeline);
}

static void compress_chunk(void *context, size_t index, uint32_t thread) {
    const chunk_work *work = context;
    uint32_t row = work->first_row + (uint32_t)index * BN_EXR_CHUNK_ROWS;
    work->results[index] = compress(work, row, &work->pipelines[index]);
}

static bool write_chunks(bn_exr_writer *w, bn_pool *pool, const float *const *planes,
                         uint32_t first_row, uint32_t count, bn_error *err) {
    exr_encode_pipeline_t pipelines[BN_EXR_MOST_CHUNKS_AT_ONCE] = {0};
    exr_result_t results[BN_EXR_MOST_CHUNKS_AT_ONCE], result = EXR_ERR_SUCCESS;
    bn_pool_run(pool, count, compress_chunk,
                &(chunk_work){w, planes, first_row, pipelines, results});
    for (uint32_t i = 0; i < count; i++) {
        exr_encode_pipeline_t *done = &pipelines[i];
        if (!result) result = results[i];
        if (!result)
            result = exr_write_scanline_chunk(w->exr, 0, done->chunk.start_y,
                                              done->compressed_buffer, done->compressed_bytes);
        exr_encoding_destroy(w->exr, done);
    }
    return check(w, result, err);
}

bool bn_exr_add_rows(bn_exr_writer *writer, bn_pool *pool, const float *const *planes,
                     uint32_t rows, bn_error *err) {
    uint32_t chunks = (rows + BN_EXR_CHUNK_ROWS - 1) / BN_EXR_CHUNK_ROWS;
    uint32_t at_once = bn_exr_chunks_at_once(rows);
    for (uint32_t done = 0; done < chunks; done += at_once)
        if (!write_chunks(writer, pool, planes, done * BN_EXR_CHUNK_ROWS,
                          MIN(at_once, chunks - done), err))
            return false;
    writer->rows_written += rows;
    return true;
}

bool bn_exr_end(bn_exr_writer *writer, bn_error *err) {
    exr_result_t result = exr_finish(&writer->exr);
    bool whole = !writer->failed && writer->rows_written == writer->header.height &&
                 check(writer, result, err);
    free(writer);
    return whole;
}
