#include "shared/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shared/base/error.h"
#include "shared/base/log.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void *or_exit(void *memory) {
    if (memory) return memory;
    bn_log("out of memory: raise this process's memory limit, or use a smaller scene or picture");
    _exit(BN_EXIT_FAILURE);
}

/* Films and sheets are swept many planes at once, which small pages make several times slower. */
static void *in_huge_pages(void *memory, size_t bytes) {
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

void *bn_alloc(size_t count, size_t size) {
    return in_huge_pages(or_exit(calloc(count ? count : 1, size)), count * size);
}

void *bn_alloc_aligned(size_t count, size_t size) {
    size_t bytes = 0;
    void *memory = NULL;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes) ||
        posix_memalign(&memory, CACHE_LINE, bytes) != 0)
        memory = NULL;
    return memset(in_huge_pages(or_exit(memory), bytes), 0, bytes);
}

void *bn_resize(void *items, size_t count, size_t size) {
    return or_exit(reallocarray(items, count ? count : 1, size));
}

void *bn_reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return items;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return bn_resize(items, *capacity, size);
}

void bn_page_in(void *memory, size_t bytes) {
    size_t into_page = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - into_page, into_page + bytes, MADV_POPULATE_WRITE);
}

char *bn_strdup(const char *text) { return or_exit(strdup(text)); }

char *bn_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}
