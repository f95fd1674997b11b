/* list.h: a typed array that grows. A zeroed one is empty; release `items` with free(). */
#pragma once

#include "shared/base/memory.h"

#define BN_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* Its value is the item. */
#define BN_LIST_APPEND(list, item)                                                                 \
    ((list).items = bn_reserve((list).items, &(list).capacity, (list).count + 1,                   \
                               sizeof(__typeof__(*(list).items))),                                 \
     (list).items[(list).count++] = (item))

/* `item` points to each in turn. The list must not grow meanwhile. */
#define BN_LIST_EACH(item, list)                                                                   \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)
