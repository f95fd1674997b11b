/* A texture's image, in the file or beside it, and how it lies on the UVs. */
#include "services/importer/fbx/document.h"

enum { MAX_TEXTURES_DEEP = 8, CLAMP = 1 };

static const char *file_name_of(const bn_fbx_object *object) {
    const char *relative = bn_fbx_text(bn_fbx_child(object->record, "RelativeFilename"), 0);
    return *relative ? relative : bn_fbx_text(bn_fbx_child(object->record, "FileName"), 0);
}

static const bn_fbx_record *content_of(const bn_fbx_object *video) {
    const bn_fbx_record *content = video ? bn_fbx_child(video->record, "Content") : NULL;
    return content && content->count > 0 && content->values[0].size > 0 ? content : NULL;
}

/* Of several videos that show one file, only the first holds it. */
void bn_fbx_find_embedded_images(bn_fbx *fbx) {
    BN_LIST_EACH (o, fbx->objects)
        if (bn_fbx_is(o, "Video", NULL) && content_of(o))
            g_hash_table_insert(fbx->embedded, (char *)file_name_of(o), o);
}

/* Text holds it in base64, perhaps in several strings. */
static int32_t embedded_image(bn_fbx *fbx, bn_fbx_object *video) {
    if (video->made) return *(int32_t *)video->made;
    const bn_fbx_record *content = content_of(video);
    bn_image_source source = {*file_name_of(video) ? file_name_of(video) : video->name,
                              content->values[0].data, content->values[0].size};
    if (fbx->tree.is_text) {
        size_t room = 3;
        for (size_t i = 0; i < content->count; i++) room += content->values[i].size;
        uint8_t *bytes = bn_raw_alloc(fbx->raw, room, 1);
        source.data = bytes;
        source.size = 0;
        int state = 0;
        unsigned saved = 0;
        for (size_t i = 0; i < content->count; i++)
            source.size +=
                g_base64_decode_step(bn_fbx_text(content, i), strlen(bn_fbx_text(content, i)),
                                     bytes + source.size, &state, &saved);
    } else if (content->values[0].type != 'R') {
        source.data = bn_raw_own(
            fbx->raw, g_memdup2(source.data, source.size)); /* Text goes with the tree. */
    }
    video->made = bn_raw_alloc(fbx->raw, 1, sizeof(int32_t));
    return *(int32_t *)video->made = bn_raw_add_image(fbx->raw, source);
}

static int32_t image_of(bn_fbx *fbx, const bn_fbx_object *texture) {
    bn_fbx_object *video = bn_fbx_first_input(texture, "Video", NULL);
    const char *name = file_name_of(texture);
    if (!*name && video) name = file_name_of(video);
    if (!*name)
        name = bn_fbx_text(bn_fbx_own_property(texture->record, "3dsMax|params|HDRIMapName"),
                           BN_FBX_FIRST_VALUE);
    if (!content_of(video)) video = *name ? g_hash_table_lookup(fbx->embedded, name) : NULL;
    if (video) return embedded_image(fbx, video);
    return *name ? bn_raw_add_image(fbx->raw, (bn_image_source){name}) : BN_NO_IMAGE;
}

static void read_mapping(const bn_fbx *fbx, const bn_fbx_object *texture, bn_phong_map *map) {
    const bn_fbx_record *old_scale = bn_fbx_child(texture->record, "ModelUVScaling"),
                        *old_offset = bn_fbx_child(texture->record, "ModelUVTranslation");
    bn_vec3 scale = bn_point_narrow(bn_fbx_vector(texture, "Scaling", 1)),
            offset = bn_point_narrow(bn_fbx_vector(texture, "Translation", 0));
    if (!bn_fbx_own_property(texture->record, "Scaling"))
        scale =
            bn_v3((float)bn_fbx_number(old_scale, 0, 1), (float)bn_fbx_number(old_scale, 1, 1), 1);
    if (!bn_fbx_own_property(texture->record, "Translation"))
        offset = bn_v3((float)bn_fbx_number(old_offset, 0, 0),
                       (float)bn_fbx_number(old_offset, 1, 0), 0);
    map->scale = (bn_vec2){scale.x, scale.y};
    map->offset = (bn_vec2){offset.x, offset.y};
    map->turn_deg = (float)bn_fbx_vector(texture, "Rotation", 0).at[2];
    if (fbx->habits->fbx_mapping_inverted) {
        map->scale = (bn_vec2){1 / scale.x, 1 / scale.y};
        map->turn_deg *= -180 / BN_PI;
    }
    if (bn_fbx_scalar(texture, "WrapModeU", 0) == CLAMP) map->wrap_u = BN__TEXTURE_USE__WRAP__CLAMP;
    if (bn_fbx_scalar(texture, "WrapModeV", 0) == CLAMP) map->wrap_v = BN__TEXTURE_USE__WRAP__CLAMP;
}

/* Layers, colour corrections and bump nodes have no image themselves: take the first beneath. */
const char *bn_fbx_read_texture(bn_fbx *fbx, const bn_fbx_object *texture, bn_phong_map *map) {
    for (int depth = 0; texture && depth < MAX_TEXTURES_DEEP; depth++) {
        int32_t image = image_of(fbx, texture);
        if (image != BN_NO_IMAGE) {
            map->image = image;
            read_mapping(fbx, texture, map);
            return bn_fbx_text(bn_fbx_property(texture, "UVSet"), BN_FBX_FIRST_VALUE);
        }
        texture = bn_fbx_first_input(texture, "Texture", NULL);
    }
    bn_raw_note(fbx->raw, "Procedural textures are ignored; bake them to images before exporting.");
    return "";
}
