/* A record is `Name: value, value { children }`, and an array `*COUNT { a: 1,2,3 }`. */
#include <stdlib.h>
#include <string.h>

#include "services/importer/fbx/parse.h"
#include "services/importer/input/number.h"
#include "services/importer/input/text.h"

#define BLANKS " \t\r\n\v\f"

typedef struct {
    bn_fbx_tree *tree;
    const char *text, *at;
} parsing;

/* Returns the next character that means something. */
static char peek(parsing *p) {
    while (*(p->at += strspn(p->at, BLANKS ",")) == ';') p->at += strcspn(p->at, "\r\n");
    return *p->at;
}

static size_t word_length(const char *at) { return strcspn(at, BLANKS ",:;{}\""); }

/* The length of the name and its colon, or 0 if no record starts here. */
static size_t heading_length(const char *at) {
    size_t name = word_length(at), gap = strspn(at + name, " \t");
    return name > 0 && at[name + gap] == ':' ? name + gap + 1 : 0;
}

static bool parse_array(parsing *p, bn_fbx_value *out) {
    p->at += word_length(p->at);
    if (peek(p) != '{') return false;
    p->at++;
    peek(p);
    *out = (bn_fbx_value){'T', .data = (const uint8_t *)p->at + heading_length(p->at)};
    p->at = strchrnul(p->at, '}');
    return *p->at && p->at++;
}

static bool parse_value(parsing *p, bn_fbx_value *out) {
    if (*p->at == '*') return parse_array(p, out);
    if (*p->at == '"') {
        const char *start = p->at + 1;
        p->at = strchrnul(start, '"');
        *out = bn_fbx_make_text(p->tree, start, (size_t)(p->at - start));
        return *p->at && p->at++;
    }
    size_t length = word_length(p->at);
    *out = (bn_fbx_value){'N', .id = strtoll(p->at, NULL, 10)};
    if (!bn_number_read(&(const char *){p->at}, false, &out->number))
        *out = bn_fbx_make_text(p->tree, p->at, length);
    p->at += length;
    return length > 0;
}

static bool parse_children(parsing *p, bn_fbx_record *parent, int depth) {
    for (bn_fbx_record **link = &parent->child; peek(p) != (depth > 0 ? '}' : 0);
         link = &(*link)->next) {
        const char *name = p->at;
        if (!heading_length(name)) return false;
        p->at += heading_length(name);
        while (!strchr("{}", peek(p)) && !heading_length(p->at)) {
            bn_fbx_value value;
            if (!parse_value(p, &value)) return false;
            BN_LIST_APPEND(p->tree->pending, value);
        }
        *link = bn_fbx_make_record(p->tree, name, word_length(name));
        if (*p->at != '{') continue;
        p->at++;
        if (depth == BN_FBX_MAX_DEPTH || !parse_children(p, *link, depth + 1)) return false;
        p->at++;
    }
    return true;
}

bool bn_fbx_parse_text(bn_fbx_tree *tree, const bn_blob *file, bn_error *err) {
    char *text = (char *)bn_text_of_file(file).data;
    g_ptr_array_add(tree->memory, text);
    tree->is_text = true;
    parsing p = {tree, text, text};
    bool ok = parse_children(&p, tree->root, 0);
    const bn_fbx_record *version =
        bn_fbx_child(bn_fbx_child(tree->root, "FBXHeaderExtension"), "FBXVersion");
    tree->version = version && version->count > 0 ? (uint32_t)version->values[0].id : 0;
    if (ok) return true;
    if (!p.at[word_length(p.at)])
        return bn_fail(err, "the file is truncated; copy or export it again");
    size_t line = 1;
    for (const char *c = text; c < p.at; c++) line += *c == '\n';
    return bn_fail(err, "this is not valid FBX: line %zu cannot be read", line);
}
