/* mix_row.h: the kernel of mix.h. */
#pragma once

#include "shared/film/mix.h"

/* The task of bn_film_mix, for each row. */
typedef struct {
    const bn_film *from, *to;
    const bn_group_gains *gains;
} bn_mixing;
bn_task bn_mix_row;
