/* progress.h: a progress bar on standard error, when that is a terminal. */
#pragma once

#include <jansson.h>

/* `still` is as GET /api/v1/stills/ID gives it. */
void bn_progress_show(const json_t *still);
void bn_progress_erase(void);
