#include "services/importer/input/text.h"

#include <errno.h>
#include <iconv.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "shared/base/memory.h"

#define BLANKS " \t\v\f"

static bn_bytes recode(const char *to, const char *from, const void *data, size_t size) {
    size_t room = 4 * size + 16;
    bn_bytes result = {.data = bn_alloc(room + sizeof(wchar_t), 1)};
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) return result;
    char *in = (char *)data, *out = (char *)result.data;
    while (iconv(converter, &in, &size, &out, &room) == (size_t)-1 && errno == EILSEQ && size > 0)
        in++, size--;
    iconv_close(converter);
    result.size = (size_t)(out - (char *)result.data);
    return result;
}

bn_bytes bn_text_convert(const char *encoding, const void *data, size_t size) {
    return recode("UTF-8", encoding, data, size);
}

bool bn_text_is_utf8(const char *text) {
    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

static bool starts_with(const bn_blob *file, const char *mark) {
    return file->size >= strlen(mark) && memcmp(file->data, mark, strlen(mark)) == 0;
}

static bn_bytes without_order_mark(const bn_blob *file) {
    if (starts_with(file, "\xFF\xFE") || starts_with(file, "\xFE\xFF"))
        return bn_text_convert("UTF-16", file->data, file->size);
    size_t mark = starts_with(file, "\xEF\xBB\xBF") ? 3 : 0;
    bn_bytes text = {bn_alloc(file->size + 1, 1), file->size - mark};
    memcpy(text.data, file->data + mark, text.size);
    return text;
}

bn_bytes bn_text_of_file(const bn_blob *file) {
    bn_bytes text = without_order_mark(file);
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i]) text.data[i] = ' '; /* Or the rest would be lost unnoticed. */
    return text;
}

static char *as_utf8(const char *text) {
    if (bn_text_is_utf8(text)) return bn_strdup(text);
    return (char *)bn_text_convert("CP1252", text, strlen(text)).data;
}

char *bn_text_printable(const char *text, size_t limit) {
    char *result = as_utf8(text);
    uint8_t *bytes = (uint8_t *)result;
    size_t size = 0;
    for (const uint8_t *in = bytes; *in; in++) {
        bool high_control = in[0] == 0xC2 && in[1] < 0xA0;
        in += high_control;
        uint8_t byte = high_control || *in < ' ' || *in == 0x7F ? ' ' : *in;
        if (size > 0 || byte != ' ') bytes[size++] = byte;
    }
    if (size > limit)
        for (size = limit; (bytes[size] & 0xC0) == 0x80;) size--;
    while (size > 0 && bytes[size - 1] == ' ') size--;
    bytes[size] = 0;
    return result;
}

/* The letter under the accent, if there is one. */
static wchar_t base_letter(wchar_t letter) {
    if (letter < 0x80) return letter;
    bn_bytes plain = recode("ASCII//TRANSLIT", "WCHAR_T", &letter, sizeof letter);
    if (plain.size == 1 && plain.data[0] != '?') letter = plain.data[0];
    free(plain.data);
    return letter;
}

char *bn_text_fold(const char *text) {
    char *utf8 = as_utf8(text);
    bn_bytes wide = recode("WCHAR_T", "UTF-8", utf8, strlen(utf8));
    wchar_t *letters = (wchar_t *)wide.data;
    size_t count = 0;
    for (size_t i = 0; i < wide.size / sizeof *letters; i++) {
        bool is_accent = letters[i] >= 0x300 && letters[i] < 0x370; /* As macOS spells them. */
        if (!is_accent) letters[count++] = (wchar_t)towlower((wint_t)base_letter(letters[i]));
    }
    char *folded = (char *)bn_text_convert("WCHAR_T", letters, count * sizeof *letters).data;
    free(letters);
    free(utf8);
    return folded;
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
