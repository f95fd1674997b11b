/* formats.h: which reader a file gets, or what to tell its author if none. */
#pragma once

#include "services/importer/draft/draft.h"

/* Reads the draft's main file, or the scene inside it if it is a zip. *format gets its name. */
bool bn_formats_read(bn_draft *draft, const char **format, bn_error *err);
