/* stored_scene.h: which scene of the library a word on the command line means. */
#pragma once

#include "services/cli/client.h"

/* The name of the scene that was served from the file at `path`, or else of the one that is called
 * as that file is. Fails if the latter came from another file. `keeper`, an array, owns the name.
 */
const char *bn_stored_scene_name(bn_client *client, const char *path, json_t *keeper,
                                 bn_error *err);
