/* demo.h: the scene that needs no file: a sunlit living room. */
#pragma once

#include "services/importer/draft/draft.h"

bool bn_demo_build(bn_draft *draft, bn_error *err);
