#include "services/importer/images/exr.h"

#include <ImfChannelList.h>
#include <ImfEnvmap.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

namespace {

using Imath::Box2i;
using Imath::V3f;

// The channels that make a picture. A grey one has the same name three times.
struct Layer {
    int part;
    std::string prefix;
    std::array<std::string, 3> channels;
    bool chroma;
};

bool has(const Imf::Header &header, const std::string &name) {
    return header.channels().findChannel(name) != nullptr;
}

std::optional<Layer> layer_at(const Imf::Header &header, int part, const std::string &prefix) {
    static const char *const SPELLINGS[][3] = {{"R", "G", "B"},
                                               {"r", "g", "b"},
                                               {"red", "green", "blue"},
                                               {"Red", "Green", "Blue"},
                                               {"Y", "Y", "Y"}};
    for (const auto &names : SPELLINGS) {
        Layer layer{part, prefix, {prefix + names[0], prefix + names[1], prefix + names[2]}, false};
        layer.chroma = *names[0] == 'Y' && has(header, prefix + "RY");
        if (std::all_of(layer.channels.begin(), layer.channels.end(),
                        [&](const std::string &name) { return has(header, name); }))
            return layer;
    }
    return {};
}

// Colour beats grey; then the names that renderers give their finished picture beat other passes.
int merit(const Imf::Header &header, const Layer &layer) {
    std::string name = (header.hasName() ? header.name() + "." : "") + layer.prefix;
    int named = layer.prefix.empty();
    for (const char *word : {"combined", "beauty", "rgba", "composite"})
        if (strcasestr(name.c_str(), word)) named = 2;
    if (name.empty()) named = 3;
    return 4 * (layer.chroma || layer.channels[0] != layer.channels[1]) + named;
}

std::optional<Layer> best_layer(const Imf::MultiPartInputFile &file) {
    std::optional<Layer> best;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type())) continue;
        for (auto channel = header.channels().begin(); channel != header.channels().end();
             ++channel) {
            std::string name = channel.name();
            auto layer = layer_at(header, part, name.substr(0, name.rfind('.') + 1));
            if (layer && (!best || merit(header, *layer) > merit(file.header(best->part), *best)))
                best = layer;
        }
    }
    return best;
}

int64_t width_of(const Box2i &box) { return int64_t{box.max.x} - box.min.x + 1; }
int64_t height_of(const Box2i &box) { return int64_t{box.max.y} - box.min.y + 1; }

bool is_cube(const Imf::Header &header) {
    return Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE &&
           Imf::CubeMap::sizeOfFace(header.dataWindow()) > 1;
}

void describe(const Imf::Header &header, bn_float_image *image) {
    int64_t face = is_cube(header) ? Imf::CubeMap::sizeOfFace(header.dataWindow()) : 0;
    image->width = face ? 4 * face : width_of(header.displayWindow());
    image->height = face ? 2 * face : height_of(header.displayWindow());
    if (Imf::hasWhiteLuminance(header)) image->nits = Imf::whiteLuminance(header);
    if (!Imf::hasChromaticities(header)) return;
    const Imf::Chromaticities &given = Imf::chromaticities(header);
    const Imath::V2f points[] = {given.red, given.green, given.blue, given.white};
    for (int i = 0; i < 8; i++) image->primaries[i / 2][i % 2] = points[i / 2][i % 2];
}

// These two fill the data window.
void read_channels(Imf::MultiPartInputFile &file, const Layer &layer, V3f *out) {
    Imf::InputPart part(file, layer.part);
    const Box2i &window = part.header().dataWindow();
    bool grey = layer.channels[0] == layer.channels[1];
    Imf::FrameBuffer buffer;
    for (int c = 0; c < (grey ? 1 : 3); c++)
        buffer.insert(layer.channels[c],
                      Imf::Slice::Make(Imf::FLOAT, &(*out)[c], window, sizeof *out));
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y, window.max.y);
    for (int64_t i = 0; grey && i < width_of(window) * height_of(window); i++)
        out[i] = V3f(out[i].x);
}

void read_luminance_and_chroma(Imf::IStream &stream, const Layer &layer, V3f *out) {
    stream.seekg(0);
    Imf::RgbaInputFile file(stream, layer.prefix.substr(0, layer.prefix.size() - 1));
    const Box2i &window = file.dataWindow();
    std::vector<Imf::Rgba> row(width_of(window));
    file.setFrameBuffer(row.data() - window.min.x, 1, 0);
    for (int y = window.min.y; y <= window.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row) *out++ = V3f(pixel.r, pixel.g, pixel.b);
    }
}

// The place in the data window that a pixel of the image shows. It may lie outside.
Imath::V2i source_of(const Imf::Header &header, bool cube, const bn_float_image &image, int x,
                     int y) {
    if (!cube) return header.displayWindow().min + Imath::V2i(x, y);
    Box2i whole({0, 0}, Imath::V2i(image.width - 1, image.height - 1));
    Imf::CubeMapFace face = Imf::CUBEFACE_POS_X;
    Imath::V2f within;
    Imf::CubeMap::faceAndPixelPosition(Imf::LatLongMap::direction(whole, Imath::V2f(x, y)),
                                       header.dataWindow(), face, within);
    return Imf::CubeMap::pixelPosition(face, header.dataWindow(), within) + Imath::V2f(0.5f);
}

void read_pixels(Imf::IStream &stream, Imf::MultiPartInputFile &file, const Layer &layer,
                 bn_float_image *image) {
    const Imf::Header &header = file.header(layer.part);
    const Box2i &window = header.dataWindow();
    V3f *out = reinterpret_cast<V3f *>(image->rgb);
    bool cube = is_cube(header), as_stored = !cube && window == header.displayWindow();
    std::vector<V3f> stored(as_stored ? 0 : width_of(window) * height_of(window));
    if (layer.chroma)
        read_luminance_and_chroma(stream, layer, as_stored ? out : stored.data());
    else
        read_channels(file, layer, as_stored ? out : stored.data());
    for (uint32_t y = 0; !as_stored && y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++, out++) {
            Imath::V2i at = source_of(header, cube, *image, x, y);
            if (window.intersects(at))
                *out = stored[(at.y - window.min.y) * width_of(window) + at.x - window.min.x];
        }
}

bool read(const uint8_t *data, size_t size, bool pixels, bn_float_image *image, bn_error *err) try {
    Imf::StdISStream stream;
    stream.str(std::string(reinterpret_cast<const char *>(data), size));
    Imf::MultiPartInputFile file(stream);
    std::optional<Layer> layer = best_layer(file);
    if (!layer)
        return bn_fail(err, "the EXR has only deep data, or no channels called R, G and B; save it "
                            "as a flat RGB image");
    describe(file.header(layer->part), image);
    if (pixels) read_pixels(stream, file, *layer, image);
    return true;
} catch (const std::exception &fault) {
    return bn_fail(err,
                   "the EXR is truncated, damaged or of a newer kind (%.200s); save it with ZIP or "
                   "PIZ compression",
                   fault.what());
}

} // namespace

bool bn_exr_read_header(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err) {
    return read(data, size, false, image, err);
}

bool bn_exr_read(const uint8_t *data, size_t size, bn_float_image *image, bn_error *err) {
    return read(data, size, true, image, err);
}
