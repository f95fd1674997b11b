/* tar.h: plain tar files of regular files, as backups and project files are. */
#pragma once

#include "shared/base/file.h"

typedef struct archive bn_tar;

/* The descriptors stay the caller's. */
bn_tar *bn_tar_create(int fd, bn_error *err);
bool bn_tar_add_bytes(bn_tar *tar, const char *name, bn_bytes bytes, bn_error *err);
bool bn_tar_add_file(bn_tar *tar, const char *name, int fd, bn_error *err);
/* Frees it either way. With `ok` false it only does that. */
bool bn_tar_finish(bn_tar *tar, bool ok, bn_error *err);

/* Reads or skips the entry. Its name is a relative path that stays where it is put. */
typedef bool bn_tar_visitor(bn_tar *tar, const char *name, uint64_t size, void *context,
                            bn_error *err);
/* A file that is no such tar fails with BN_ERR_INVALID. */
bool bn_tar_read(int fd, bn_tar_visitor *visit, void *context, bn_error *err);
bool bn_tar_copy_entry(bn_tar *tar, int fd, bn_error *err);
/* The caller has checked its size. */
bool bn_tar_load_entry(bn_tar *tar, size_t size, bn_bytes *out, bn_error *err);
