/* unfold.h: from a file's table to a profile of all directions. */
#pragma once

#include "proto/scene.pb-c.h"
#include "services/importer/photometry/fitting.h"

/* For bn_message_free. It has not been checked. */
Bn__Profile *bn_fitting_unfold(const bn_fitting *fitting);
