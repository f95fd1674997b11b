/* zip.h: a zip of files that is made as it is read, so that it needs no room on the disk.
 * Threads: one at a time. */
#pragma once

#include <sys/types.h>

typedef struct bn_zip bn_zip;

bn_zip *bn_zip_create(void);
/* Before the first read. A name that is taken gets a number; a file that is gone by its turn is
 * left out. */
void bn_zip_add(bn_zip *zip, const char *path, const char *name);
/* The count of bytes given: 0 at the end, and -1 after a failure. */
ssize_t bn_zip_read(bn_zip *zip, char *buffer, size_t room);
void bn_zip_destroy(bn_zip *zip);
