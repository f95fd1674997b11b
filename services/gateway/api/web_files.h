/* web_files.h: the files of web/, which the build puts into the program. */
#pragma once

#include "services/gateway/http/reply.h"

typedef struct {
    const char *path; /* Relative to web/, such as "index.html". */
    const char *start, *end;
} bn_web_file;

/* Ends with an entry whose path is NULL. */
extern const bn_web_file bn_web_files[];
/* NULL if there is none. */
const bn_web_file *bn_web_file_find(const char *path);
/* The file as a reply, or a 404. */
bn_reply bn_api_web_file(const char *path);
