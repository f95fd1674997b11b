#include "services/importer/images/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>

bool bn_exr_read(const uint8_t *data, size_t size, uint32_t *width, uint32_t *height, float *rgb,
                 bn_error *err) try {
    Imf::StdISStream stream;
    stream.str(std::string(reinterpret_cast<const char *>(data), size));
    Imf::InputFile file(stream);
    const Imath::Box2i &window = file.header().dataWindow();
    *width = window.max.x - window.min.x + 1;
    *height = window.max.y - window.min.y + 1;
    bool grey = !file.header().channels().findChannel("G");
    if (grey && !file.header().channels().findChannel("Y"))
        return bn_fail(err, "the EXR has no channels called R, G and B");
    if (!rgb) return true;

    Imf::FrameBuffer pixels;
    const char *const names[] = {"R", grey ? "Y" : "G", "B"};
    for (int i = 0; i < 3; i++)
        pixels.insert(names[i], Imf::Slice::Make(Imf::FLOAT, rgb + i, window, 3 * sizeof *rgb));
    file.setFrameBuffer(pixels);
    file.readPixels(window.min.y, window.max.y);
    for (size_t i = 0; grey && i < size_t{*width} * *height; i++)
        rgb[3 * i] = rgb[3 * i + 2] = rgb[3 * i + 1];
    return true;
} catch (const std::exception &fault) {
    return bn_fail(err, "the EXR is truncated or damaged (%.200s)", fault.what());
}
