/* develop.h: the gather under its earlier names. */
#pragma once

#include "shared/gather/gather.h"

#define bn_develop bn_gather
#define bn_develop_memory_bytes bn_gather_memory_bytes
