/* encode.h: pictures as files. On success the caller frees out->data. */
#pragma once

#include "shared/base/file.h"
#include "shared/film/picture.h"

/* From a quality of 90, colour keeps its full resolution. */
bool bn_encode_jpeg(const bn_bitmap *bitmap, int quality, bn_bytes *out, bn_error *err);
bool bn_encode_png(const bn_bitmap *bitmap, bn_bytes *out, bn_error *err);
/* A frame of the linear stream: RGBE, deflated. docs/documents.md has the layout. */
bool bn_encode_rgbe(const bn_picture *picture, bn_bytes *out, bn_error *err);
bn_bytes bn_encode_pfm(const bn_picture *picture);
