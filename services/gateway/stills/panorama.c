#include "services/gateway/stills/panorama.h"

#include <glib.h>
#include <string.h>
#include <zlib.h>

#include "shared/base/memory.h"

enum { PNG_HEADER_BYTES = 33 /* The signature, and IHDR. */ };

static char *xmp_for(uint32_t width, uint32_t height) {
    return g_strdup_printf(
        "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"
        "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">"
        "<rdf:Description rdf:about=\"\" xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\""
        " GPano:ProjectionType=\"equirectangular\" GPano:UsePanoramaViewer=\"True\""
        " GPano:FullPanoWidthPixels=\"%u\" GPano:FullPanoHeightPixels=\"%u\""
        " GPano:CroppedAreaImageWidthPixels=\"%u\" GPano:CroppedAreaImageHeightPixels=\"%u\""
        " GPano:CroppedAreaLeftPixels=\"0\" GPano:CroppedAreaTopPixels=\"0\""
        " GPano:PoseHeadingDegrees=\"0\"/></rdf:RDF></x:xmpmeta>",
        width, height, width, height);
}

static void append_big_endian(GString *bytes, size_t value, int count) {
    while (count--) g_string_append_c(bytes, (char)(value >> 8 * count));
}

static void insert(bn_bytes *file, size_t at, const GString *piece) {
    file->data = bn_resize(file->data, file->size + piece->len, 1);
    memmove(file->data + at + piece->len, file->data + at, file->size - at);
    memcpy(file->data + at, piece->str, piece->len);
    file->size += piece->len;
}

/* An APP1 segment, after JFIF's APP0, which must come first. */
static void tag_jpeg(bn_bytes *file, const char *xmp) {
    static const char name[] = "http://ns.adobe.com/xap/1.0/";
    g_autoptr(GString) segment = g_string_new("\xff\xe1");
    append_big_endian(segment, 2 + sizeof name + strlen(xmp), 2);
    g_string_append_len(segment, name, sizeof name);
    g_string_append(segment, xmp);
    bool has_app0 = file->data[3] == 0xe0;
    insert(file, has_app0 ? 4 + (size_t)(file->data[4] << 8 | file->data[5]) : 2, segment);
}

/* An iTXt chunk: not compressed, and in no language. */
static void tag_png(bn_bytes *file, const char *xmp) {
    static const char start[] = "XML:com.adobe.xmp\0\0\0\0";
    g_autoptr(GString) chunk = g_string_new(NULL);
    append_big_endian(chunk, sizeof start + strlen(xmp), 4);
    g_string_append(chunk, "iTXt");
    g_string_append_len(chunk, start, sizeof start);
    g_string_append(chunk, xmp);
    append_big_endian(chunk, crc32(0, (const Bytef *)chunk->str + 4, (uInt)chunk->len - 4), 4);
    insert(file, PNG_HEADER_BYTES, chunk);
}

void bn_panorama_tag(bn_bytes *file, uint32_t width, uint32_t height) {
    if (file->size < PNG_HEADER_BYTES) return;
    g_autofree char *xmp = xmp_for(width, height);
    if (memcmp(file->data, "\xff\xd8", 2) == 0) tag_jpeg(file, xmp);
    if (memcmp(file->data, "\x89PNG", 4) == 0) tag_png(file, xmp);
}
