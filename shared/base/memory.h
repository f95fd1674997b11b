/* memory.h: allocation that cannot fail. Sizes that come from outside are checked against their
 * limits first, so running out here ends the process, with a message. Release with free(). */
#pragma once

#include <stddef.h>

#define BN_COUNT(array) (sizeof(array) / sizeof *(array))

/* `count` zeroed items. Never NULL, even for a count of 0. */
void *bn_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
/* The same, aligned to a cache line and so to any vector. */
void *bn_alloc_aligned(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
/* Items beyond the old size are uninitialised. */
void *bn_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for `needed` items in a growing array, at least doubling *capacity when it must. */
void *bn_reserve(void *items, size_t *capacity, size_t needed, size_t size);
/* Has the kernel supply the pages now, not at their first write. No byte changes, so other threads
 * may be using them. Before Linux 5.14 it does nothing. */
void bn_page_in(void *memory, size_t bytes);
char *bn_strdup(const char *text) __attribute__((malloc, returns_nonnull));
char *bn_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
