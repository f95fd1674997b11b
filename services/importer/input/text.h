/* text.h: text from users' files, which comes in any encoding. Release results with free(). */
#pragma once

#include <strings.h>

#include "shared/scene/blob.h"

/* A copy in UTF-8. Text that is not in it already is taken to have the encoding `otherwise`. */
char *bn_text_utf8(const char *text, const char *otherwise);

/* A whole file without its byte-order mark, converted if that says UTF-16. Ends in a NUL. */
bn_bytes bn_text_of_file(const bn_blob *file);

/* Valid UTF-8 of at most `limit` bytes, trimmed, with spaces for control characters. Text that is
 * not UTF-8 is taken to be from Windows. */
char *bn_text_printable(const char *text, size_t limit);

/* The same for texts that differ only in letter case, accents or encoding. */
char *bn_text_fold(const char *text);

/* Cuts the next line off *rest, in place, and trims it. Any line end will do, and a backslash
 * before one joins two lines. Returns NULL at the end. */
char *bn_text_next_line(char **rest);
/* The same for the next word. Returns "" at the end. */
char *bn_text_next_word(char **rest);
/* The lines at the top of a text that are comments, starting with '#'. */
char *bn_text_heading(const char *text);

/* Both pay no heed to letter case. `words` has spaces between them. */
static inline bool bn_text_is(const char *word, const char *keyword) {
    return strcasecmp(word, keyword) == 0;
}
bool bn_text_is_among(const char *word, const char *words);
