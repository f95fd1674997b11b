/* light_file.h: reading back the EXR in which the direct process wrote a still's linear light. */
#pragma once

#include "shared/base/error.h"
#include "shared/film/picture.h"

/* The red, green and blue of a layer; "" is the main one. BN_ERR_MISSING if there is none. */
bool bn_light_file_read(const char *path, const char *layer, bn_picture *out, bn_error *err);
/* One channel, such as "A", which the caller frees. BN_ERR_MISSING if there is none. */
float *bn_light_file_read_channel(const char *path, const char *channel, bn_error *err);
/* Whether it says that its light is in real units. */
bool bn_light_file_is_in_nits(const char *path);
