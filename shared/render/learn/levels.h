/* levels.h: how bright and how noisy each cell is, and so how much work a path there is worth. */
#pragma once

#include "shared/render/learn/learned.h"
#include "shared/render/learn/record.h"

/* In both, the records have their cells. This one fills learned->levels. */
void bn_levels_fit(bn_learned *learned, bn_records records);
/* Gives each record the importance of its path, or 1 until that is known. */
void bn_levels_mark_importance(const bn_learned *learned, bn_records records);
