#include "services/importer/input/text.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

#define BLANKS " \t\v\f"

char *bn_text_utf8(const char *text, const char *otherwise) {
    if (g_utf8_validate(text, -1, NULL)) return bn_strdup(text);
    /* Windows' code pages leave a few bytes unassigned, and Latin-1 none. */
    return g_convert(text, -1, "UTF-8", otherwise, NULL, NULL, NULL)
               ?: g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

static bool starts_with(const bn_blob *file, const char *mark) {
    return file->size >= strlen(mark) && memcmp(file->data, mark, strlen(mark)) == 0;
}

static bn_bytes without_order_mark(const bn_blob *file) {
    bn_bytes text = {0};
    size_t whole_letters = 0; /* Asking for it lets a file end in the middle of one. */
    if (starts_with(file, "\xFF\xFE") || starts_with(file, "\xFE\xFF"))
        text.data = (uint8_t *)g_convert((const char *)file->data, (gssize)file->size, "UTF-8",
                                         "UTF-16", &whole_letters, &text.size, NULL);
    if (text.data) return text;
    size_t mark = starts_with(file, "\xEF\xBB\xBF") ? 3 : 0;
    text = (bn_bytes){bn_alloc(file->size + 1, 1), file->size - mark};
    memcpy(text.data, file->data + mark, text.size);
    return text;
}

bn_bytes bn_text_of_file(const bn_blob *file) {
    bn_bytes text = without_order_mark(file);
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i]) text.data[i] = ' '; /* Or the rest would be lost unnoticed. */
    return text;
}

char *bn_text_printable(const char *text, size_t limit) {
    g_autofree char *utf8 = bn_text_utf8(text, "CP1252");
    GString *result = g_string_new(NULL);
    for (const char *at = utf8; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at);
        if (result->len + (size_t)g_unichar_to_utf8(letter, NULL) > limit) break;
        if (result->len > 0 || letter != ' ') g_string_append_unichar(result, letter);
    }
    return g_strchomp(g_string_free(result, false));
}

/* Latin letters lose their accents. Other scripts have no ASCII form, and only lose their case. */
static char *fold_word(const char *utf8) {
    if (g_str_is_ascii(utf8)) return g_ascii_strdown(utf8, -1);
    g_autofree char *composed = g_utf8_normalize(utf8, -1, G_NORMALIZE_NFC);
    g_autofree char *ascii = g_str_to_ascii(composed, "C");
    return g_utf8_casefold(strchr(ascii, '?') ? composed : ascii, -1);
}

char *bn_text_fold(const char *text) {
    g_autofree char *utf8 = bn_text_utf8(text, "CP1252");
    g_auto(GStrv) parts = g_strsplit(utf8, "/", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *unfolded = *part;
        *part = fold_word(unfolded);
    }
    return g_strjoinv("/", parts);
}

char *bn_text_next_line(char **rest) {
    char *line = *rest + strspn(*rest, BLANKS "\r\n");
    if (!*line) return NULL;
    char *end = line + strcspn(line, "\r\n");
    while (*end && end[-1] == '\\' && *line != '#') {
        size_t gap = 1 + strspn(end, "\r\n");
        memset(end - 1, ' ', gap);
        end += strcspn(end, "\r\n");
    }
    *rest = *end ? end + 1 : end;
    while (end > line && strchr(BLANKS, end[-1])) end--;
    *end = 0;
    return line;
}

char *bn_text_next_word(char **rest) {
    char *word = *rest + strspn(*rest, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = 0;
    return word;
}

char *bn_text_heading(const char *text) {
    const char *end = text;
    while (*(end += strspn(end, BLANKS "\r\n")) == '#') end += strcspn(end, "\r\n");
    return g_strndup(text, (size_t)(end - text));
}

bool bn_text_is_among(const char *word, const char *words) {
    for (size_t wanted = strlen(word); *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (length == wanted && strncasecmp(word, words, length) == 0) return true;
        words += length;
    }
    return false;
}
