#include "services/gateway/links/first_picture.h"

#include <turbojpeg.h>
#include <unistd.h>

#include "shared/display/encode.h"

static bool decode(bn_bytes jpeg, bn_bitmap *out, bn_error *err) {
    tjhandle decoder = tjInitDecompress();
    int width = 0, height = 0;
    bool ok = tjDecompressHeader3(decoder, jpeg.data, jpeg.size, &width, &height, &(int){0},
                                  &(int){0}) == 0;
    if (ok) bn_bitmap_resize(out, (uint32_t)width, (uint32_t)height);
    ok = ok && tjDecompress2(decoder, jpeg.data, jpeg.size, out->rgbx, width, 0, height, TJPF_RGBX,
                             0) == 0;
    if (!ok) bn_error_set(err, "decode the picture: %s", tjGetErrorStr2(decoder));
    tjDestroy(decoder);
    return ok;
}

bool bn_links_first_picture_file(bn_links *links, const json_t *link, bool as_png, bn_bytes *out,
                                 bn_error *err) {
    int fd = bn_links_open_picture(
        links, link, bn_json_string_at(bn_link_first_picture(link), "id"), "preview", err);
    if (fd < 0) return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    if (!file) return bn_refuse(err, BN_ERR_UNAVAILABLE, "the picture cannot be read");
    bn_bytes jpeg = {(uint8_t *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    if (!as_png) {
        *out = (bn_bytes){g_memdup2(jpeg.data, jpeg.size), jpeg.size};
        return true;
    }
    bn_bitmap bitmap = {0};
    bool ok = decode(jpeg, &bitmap, err) && bn_encode_png(&bitmap, out, err);
    bn_bitmap_free(&bitmap);
    return ok;
}
