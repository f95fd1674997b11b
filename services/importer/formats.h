/* formats.h: which reader a file gets, or what to tell its author if none. */
#pragma once

#include "services/importer/raw/raw_scene.h"

/* Reads the raw scene's main file, or the scene inside it if it is a zip. *format gets its name. */
bool bn_formats_read(bn_raw_scene *raw, const char **format, bn_error *err);
