#include "services/importer/assimp/load.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"

static const float CREASE_DEG = 45; /* Made-up normals keep sharper edges than this. */

typedef struct {
    char name[16];
    bn_bytes content;
} only_file;

typedef struct {
    struct aiFile face; /* First, so that assimp's pointer to it is one to this. */
    bn_bytes content;
    size_t at;
} stream;

static size_t read_items(struct aiFile *file, char *out, size_t size, size_t count) {
    stream *s = (stream *)file;
    size_t left = size ? (s->content.size - s->at) / size : 0;
    if (count > left) count = left;
    memcpy(out, s->content.data + s->at, size * count);
    s->at += size * count;
    return count;
}

static size_t tell(struct aiFile *file) { return ((stream *)file)->at; }
static size_t size_of(struct aiFile *file) { return ((stream *)file)->content.size; }

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    stream *s = (stream *)file;
    size_t from = origin == aiOrigin_SET ? 0 : (origin == aiOrigin_CUR ? s->at : s->content.size);
    if (from + offset > s->content.size) return aiReturn_FAILURE;
    s->at = from + offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode) {
    const only_file *file = (const only_file *)io->UserData;
    if (strcmp(name, file->name) != 0) return NULL;
    stream *s = bn_alloc(1, sizeof *s);
    *s = (stream){
        {.ReadProc = read_items, .TellProc = tell, .FileSizeProc = size_of, .SeekProc = seek},
        file->content};
    return &s->face;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) { free(file); }

const struct aiScene *bn_assimp_load(bn_bytes content, const char *extension, unsigned steps,
                                     bn_error *err) {
    only_file file = {.content = content};
    snprintf(file.name, sizeof file.name, "scene.%s", extension);
    struct aiFileIO io = {open_file, close_file, (aiUserData)&file};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyFloat(settings, AI_CONFIG_PP_GSN_MAX_SMOOTHING_ANGLE, CREASE_DEG);
    aiSetImportPropertyInteger(settings, AI_CONFIG_PP_RVC_FLAGS, aiComponent_NORMALS);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    const struct aiScene *scene =
        aiImportFileExWithProperties(file.name, aiProcess_Triangulate | steps, &io, settings);
    aiReleasePropertyStore(settings);
    if (scene && scene->mRootNode) return scene;
    bn_error_set(err, "the file is truncated, damaged or not a .%s (%.300s)", extension,
                 aiGetErrorString());
    aiReleaseImport(scene);
    return NULL;
}
