/* panorama.h: the Photo Sphere metadata by which other programs know a 360-degree picture. */
#pragma once

#include "shared/base/file.h"

/* Adds it to a JPEG or a PNG of that size, which is reallocated. Other files stay as they are. */
void bn_panorama_tag(bn_bytes *file, uint32_t width, uint32_t height);
