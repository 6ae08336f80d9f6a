/* FBX through Assimp, which is shown a file system that holds one file. */
#include "base/error.h"
#include "formats/scene/scene_module.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILE_NAME "scene.fbx"

typedef struct {
    struct aiFile calls;
    const char *bytes;
    size_t size, place;
} only_file;

static only_file *file_of(struct aiFile *calls) { return (only_file *)calls; }
static size_t tell_place(struct aiFile *calls) { return file_of(calls)->place; }
static size_t tell_size(struct aiFile *calls) { return file_of(calls)->size; }

static size_t read_items(struct aiFile *calls, char *bytes, size_t size, size_t count) {
    only_file *file = file_of(calls);
    if (!size || file->place >= file->size)
        return 0;
    size_t held = (file->size - file->place) / size;
    count = count < held ? count : held;
    memcpy(bytes, file->bytes + file->place, count * size);
    file->place += count * size;
    return count;
}

static enum aiReturn seek(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    only_file *file = file_of(calls);
    file->place = offset + (origin == aiOrigin_CUR ? file->place : origin == aiOrigin_END ? file->size : 0);
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *system, const char *name, const char *mode) {
    const only_file *model = (const only_file *)system->UserData;
    only_file *file = strcmp(name, FILE_NAME) == 0 && *mode == 'r' ? malloc(sizeof *file) : NULL;
    return file ? memcpy(file, model, sizeof *file) : NULL;
}

static void close_file(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    free(file);
}

static const struct aiScene *import(const char *bytes, size_t size) {
    static const char *const unwanted[] = {
        AI_CONFIG_IMPORT_FBX_READ_MATERIALS,  AI_CONFIG_IMPORT_FBX_READ_TEXTURES,
        AI_CONFIG_IMPORT_FBX_READ_CAMERAS,    AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
        AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS};
    only_file file = {
        {.ReadProc = read_items, .TellProc = tell_place, .FileSizeProc = tell_size, .SeekProc = seek},
        .bytes = bytes,
        .size = size};
    struct aiFileIO system = {open_file, close_file, (aiUserData)&file};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        aiSetImportPropertyInteger(settings, unwanted[i], 0);
    /* Otherwise a scene without meshes is given a drawing of its nodes. */
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(FILE_NAME, 0, &system, settings);
    aiReleasePropertyStore(settings);
    return scene;
}

static placement as_placement(const struct aiMatrix4x4 *m) {
    return (placement){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static ssk_status tell_mesh(const struct aiMesh *mesh, scene_listener *to) {
    size_t group;
    TRY(to->group(to->user, &group));
    for (const struct aiVector3D *p = mesh->mVertices; p < mesh->mVertices + mesh->mNumVertices; p++)
        TRY(to->vertex(to->user, (double[]){p->x, p->y, p->z}));
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        TRY(to->face(to->user, mesh->mFaces[f].mIndices, mesh->mFaces[f].mNumIndices));
    return SSK_OK;
}

/* Mesh m is group m + 1. */
static ssk_status tell_node(const struct aiNode *node, size_t parent, placement where, scene_listener *to) {
    size_t group;
    TRY(to->group(to->user, &group));
    TRY(to->link(to->user, parent, group, &where));
    for (unsigned m = 0; m < node->mNumMeshes; m++)
        TRY(to->link(to->user, group, node->mMeshes[m] + 1, NULL));
    for (unsigned c = 0; c < node->mNumChildren; c++)
        TRY(tell_node(node->mChildren[c], group, as_placement(&node->mChildren[c]->mTransformation), to));
    return SSK_OK;
}

static double find_setting(const struct aiMetadata *settings, const char *name, double otherwise) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = settings->mValues + i;
        if (strcmp(settings->mKeys[i].data, name) == 0)
            return entry->mType == AI_INT32    ? (double)*(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : otherwise;
    }
    return otherwise;
}

static ssk_status tell_scene(const struct aiScene *scene, scene_listener *to) {
    double named = find_setting(scene->mMetaData, "UpAxis", 1);
    int axis = named == 0 ? 0 : named == 2 ? 2 : 1;
    to->has_up = true;
    to->up = (ssk_up[]){SSK_UP_X, SSK_UP_Y, SSK_UP_Z}[axis];
    to->metres = find_setting(scene->mMetaData, "UnitScaleFactor", 1) / 100;
    /* The root's own transform is left out: some releases put a change of unit and axes there. */
    placement upright = placement_scaling(1);
    if (find_setting(scene->mMetaData, "UpAxisSign", 1) < 0)
        upright.rows[axis][axis] = upright.rows[(axis + 1) % 3][(axis + 1) % 3] = -1;
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        TRY(tell_mesh(scene->mMeshes[m], to));
    return scene->mRootNode ? tell_node(scene->mRootNode, 0, upright, to) : SSK_OK;
}

static ssk_status read_scene(scene_format format, const char *bytes, size_t size, scene_listener *to) {
    const struct aiScene *scene = import(bytes, size);
    (void)format;
    if (!scene) {
        const char *cause = aiGetErrorString();
        snprintf(to->cause, sizeof to->cause, "Assimp cannot read it: %s", cause);
        return strstr(cause, "bad_alloc")         ? SSK_NO_MEMORY
               : strcasestr(cause, "unsupported") ? SSK_UNSUPPORTED
                                                  : SSK_DAMAGED;
    }
    ssk_status status = tell_scene(scene, to);
    aiReleaseImport(scene);
    return status;
}

SSK_API const scene_module ssk_module = {read_scene};
