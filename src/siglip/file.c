#include "siglip/file.h"

#include "base/file.h"
#include "nn/compact.h"
#include "nn/safetensors.h"

#include <inttypes.h>

#define FORMAT "1"

enum { HEADER_LIMIT = 1 << 20, CHECKED_BYTES = 4 << 20, LENGTH_BYTES = sizeof(uint64_t) };

/* ---- Settings ---- */

/* One list serves json_pack() and json_unpack(): `AT` is nothing, or &. */
#define ENCODER_FIELDS(AT, e)                                                                                \
    "width", AT(e).width, "hidden", AT(e).hidden, "depth", AT(e).depth, "heads", AT(e).heads, "epsilon",     \
        AT(e).epsilon
#define SETTINGS(AT, c, parameters)                                                                          \
    "{s{sisisisisf} s{sisisisisf} sisisi s[fff] s[fff] sisi sfsf sI}", SIGLIP_PICTURES,                      \
        ENCODER_FIELDS(AT, (c)->pictures), SIGLIP_TEXTS, ENCODER_FIELDS(AT, (c)->texts), "side",             \
        AT(c)->side, "patch", AT(c)->patch, "filter", AT(c)->filter, "mean", AT(c)->mean[0], AT(c)->mean[1], \
        AT(c)->mean[2], "deviation", AT(c)->deviation[0], AT(c)->deviation[1], AT(c)->deviation[2],          \
        "length", AT(c)->length, "vocabulary", AT(c)->vocabulary, "scale", AT(c)->scale, "bias",             \
        AT(c)->bias, "parameters", AT(parameters)

static bool within(int value, int least, int most) { return value >= least && value <= most; }

static bool is_sound(const siglip_encoder *e) {
    return within(e->width, 1, 4096) && within(e->hidden, 1, 16384) && within(e->depth, 1, 48) &&
           within(e->heads, 1, 64) && e->width % SIMD_MIXED_PIECES == 0 &&
           e->hidden % SIMD_MIXED_PIECES == 0 && e->width % (2 * e->heads) == 0 && e->epsilon > 0;
}

ssk_status siglip_config_check(const siglip_config *c) {
    bool sound = is_sound(&c->pictures) && is_sound(&c->texts) && within(c->side, 1, 1024) &&
                 within(c->patch, (c->side + 63) / 64, MIN(c->side, 64)) &&
                 within(c->filter, FILTER_BILINEAR, FILTER_BICUBIC) && within(c->length, 2, 1024) &&
                 within(c->vocabulary, 2, 1 << 20) && c->deviation[0] > 0 && c->deviation[1] > 0 &&
                 c->deviation[2] > 0;
    return sound ? SSK_OK : FAIL(SSK_UNSUPPORTED, "Shapeseek does not compute a SigLIP of these sizes");
}

/* ---- Reading ---- */

static ssk_status read_memory(void *user, size_t offset, size_t size, void *bytes) {
    memcpy(bytes, (const char *)user + offset, size);
    return SSK_OK;
}

siglip_source siglip_source_of(const ssk_buffer *file) {
    return (siglip_source){file->size, read_memory, file->bytes};
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool holds_bytes(const char *name) { return strcmp(path_extension(name), NN_CODES_NAME) == 0; }

static size_t tensor_bytes(const char *name, nn_dims dims) {
    return nn_dims_count(dims) * (holds_bytes(name) ? 1 : sizeof(float));
}

typedef struct {
    nn_name name;
    nn_dims dims;
    siglip_range place;
} placed_tensor;

typedef struct {
    const char *prefix; /* of the tensors that are listed, or NULL */
    char *bytes;
    size_t size;
    json_t *metadata;
    placed_tensor *tensors;
    size_t count, capacity;
} header;

static void header_free(header *h) {
    free(h->bytes);
    free(h->tensors);
    json_decref(h->metadata);
}

/* Only the header is in memory, so a tensor's `data` tells its place and no more. */
static ssk_status list_tensor(void *user, const safetensors_entry *entry) {
    header *h = user;
    if (!h->prefix || !starts_with(entry->name, h->prefix))
        return SSK_OK;
    size_t offset = (uintptr_t)entry->data - (uintptr_t)h->bytes;
    if (strcmp(entry->type, holds_bytes(entry->name) ? "U8" : "F32") != 0 || entry->rank > NN_MAX_RANK ||
        strlen(entry->name) >= NN_NAME_SIZE || offset % sizeof(float))
        return FAIL(SSK_DAMAGED, "tensor %.100s has the wrong type or place", entry->name);
    TRY(RESERVE(h->tensors, h->capacity, h->count + 1));
    h->tensors[h->count++] = (placed_tensor){nn_child(NN_ROOT, "%s", entry->name),
                                             entry->dims,
                                             {offset, offset + tensor_bytes(entry->name, entry->dims)}};
    return SSK_OK;
}

static const char *metadata_text(const header *h, const char *key) {
    const char *text = json_string_value(json_object_get(h->metadata, key));
    return text ? text : "";
}

static ssk_status read_settings(const header *h, siglip_config *config, siglip_facts *facts) {
    json_t *settings = json_loads(metadata_text(h, "siglip"), 0, NULL);
    json_int_t parameters;
    int failed = json_unpack(settings, SETTINGS(&, config, parameters));
    json_decref(settings);
    if (failed || strlen(metadata_text(h, "checksum")) != sizeof facts->checksum - 1)
        return FAIL(SSK_DAMAGED, "its settings are malformed");
    *facts = (siglip_facts){.width = config->pictures.width,
                            .photo = {config->side, config->filter, FIT_STRETCH, .crop = 1},
                            .scale = (float)config->scale,
                            .bias = (float)config->bias,
                            .parameters = (size_t)parameters};
    memcpy(facts->checksum, metadata_text(h, "checksum"), sizeof facts->checksum);
    return siglip_config_check(config);
}

static ssk_status refuse_kind(void) {
    return FAIL(SSK_UNSUPPORTED, "not a SigLIP that 'shapeseek import' has written");
}

static ssk_status read_header(const siglip_source *source, header *h, siglip_config *config,
                              siglip_facts *facts) {
    uint64_t length = UINT64_MAX;
    if (source->size > LENGTH_BYTES)
        TRY(source->read(source->user, 0, LENGTH_BYTES, &length));
    if (length > HEADER_LIMIT)
        return refuse_kind();
    h->size = MIN(LENGTH_BYTES + length, source->size);
    if (!(h->bytes = NEW(char, h->size + 2))) /* which safetensors_recognise() may look at */
        return SSK_NO_MEMORY;
    TRY(source->read(source->user, 0, h->size, h->bytes));
    TRY(safetensors_walk(h->bytes, source->size, list_tensor, h, &h->metadata));
    if (!*metadata_text(h, "siglip"))
        return refuse_kind();
    if (strcmp(metadata_text(h, "shapeseek.format"), FORMAT) != 0)
        return FAIL(SSK_UNSUPPORTED, "the model's format is newer than this release of Shapeseek reads");
    return read_settings(h, config, facts);
}

ssk_status siglip_inspect(const siglip_source *source, siglip_facts *facts) {
    header h = {0};
    siglip_config config;
    ssk_status status = read_header(source, &h, &config, facts);
    header_free(&h);
    return status;
}

static siglip_range joined(siglip_range a, siglip_range b) {
    return a.end ? (siglip_range){MIN(a.begin, b.begin), MAX(a.end, b.end)} : b;
}

static ssk_status make_room(const header *h, bool sparse, siglip_part *part) {
    for (size_t i = 0; i < h->count; i++)
        part->whole = joined(part->whole, h->tensors[i].place);
    size_t size = part->whole.end - part->whole.begin;
    part->memory = sparse ? memory_zeroed(size, 1) : memory_aligned(size);
    part->places = NEW(siglip_range, h->count);
    if (!part->memory || !part->places)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < h->count; i++) {
        const placed_tensor *tensor = &h->tensors[i];
        void *data = part->memory + (tensor->place.begin - part->whole.begin);
        part->places[i] = tensor->place;
        TRY(nn_weights_add(&part->weights, tensor->name.text, tensor->dims, data, NULL));
    }
    return SSK_OK;
}

ssk_status siglip_part_open(const siglip_source *source, const char *prefix, bool sparse, siglip_part *part) {
    header h = {.prefix = prefix};
    *part = (siglip_part){0};
    ssk_status status = read_header(source, &h, &part->config, &part->facts);
    if (status == SSK_OK)
        status = make_room(&h, sparse, part);
    header_free(&h);
    return status;
}

void siglip_part_free(siglip_part *part) {
    nn_weights_free(&part->weights);
    free(part->places);
    free(part->memory);
}

siglip_range siglip_part_range(const siglip_part *part, const char *prefix) {
    siglip_range range = {0};
    for (size_t i = 0; i < part->weights.count; i++)
        if (starts_with(part->weights.tensors[i]->name.text, prefix))
            range = joined(range, part->places[i]);
    return range;
}

ssk_status siglip_part_fill(const siglip_part *part, const siglip_source *source, siglip_range range) {
    if (range.begin >= range.end)
        return SSK_OK;
    return source->read(source->user, range.begin, range.end - range.begin,
                        part->memory + (range.begin - part->whole.begin));
}

void siglip_part_move(const siglip_part *part, const char *prefix, char *memory) {
    size_t begin = siglip_part_range(part, prefix).begin;
    for (size_t i = 0; i < part->weights.count; i++)
        if (starts_with(part->weights.tensors[i]->name.text, prefix))
            part->weights.tensors[i]->data = (void *)(memory + (part->places[i].begin - begin));
}

/* ---- The checksum: a chain over the settings, and then the blocks of all that follows the header ---- */

static ssk_status checksum(const siglip_source *source, size_t offset, const char *settings, char text[33]) {
    char *block = memory_aligned(MIN(CHECKED_BYTES, source->size));
    content_hash chain[2] = {hash_bytes(settings, strlen(settings))};
    ssk_status status = block ? SSK_OK : SSK_NO_MEMORY;
    for (; status == SSK_OK && offset < source->size; offset += CHECKED_BYTES) {
        size_t size = MIN(CHECKED_BYTES, source->size - offset);
        if ((status = source->read(source->user, offset, size, block)) == SSK_OK) {
            chain[1] = hash_bytes(block, size);
            chain[0] = hash_bytes(chain, sizeof chain);
        }
    }
    free(block);
    snprintf(text, 33, "%016" PRIx64 "%016" PRIx64, chain->high, chain->low);
    return status;
}

ssk_status siglip_verify(const siglip_source *source) {
    header h = {0};
    siglip_config config;
    siglip_facts facts;
    char found[sizeof facts.checksum];
    ssk_status status = read_header(source, &h, &config, &facts);
    if (status == SSK_OK)
        status = checksum(source, h.size, metadata_text(&h, "siglip"), found);
    if (status == SSK_OK && strcmp(found, facts.checksum) != 0)
        status = FAIL(SSK_DAMAGED, "damaged: the checksum does not match");
    header_free(&h);
    return status;
}

/* ---- Writing ---- */

ssk_status siglip_draft_add(siglip_draft *draft, nn_name name, nn_dims dims, void **data) {
    size_t end = draft->size + tensor_bytes(name.text, dims);
    TRY(RESERVE(draft->bytes, draft->capacity, end));
    draft->header = draft->header ? draft->header : json_object();
    if (json_object_set_new(
            draft->header, name.text,
            safetensors_describe(holds_bytes(name.text) ? "U8" : "F32", dims, draft->size, end)))
        return FAIL(SSK_NO_MEMORY, "out of memory");
    *data = draft->bytes + draft->size;
    draft->size = end;
    return SSK_OK;
}

static ssk_status add_metadata(siglip_draft *draft, const char *settings) {
    char sum[33];
    siglip_source data = siglip_source_of(&(ssk_buffer){draft->bytes, draft->size});
    TRY(checksum(&data, 0, settings, sum));
    json_t *metadata =
        json_pack("{ss ss ss}", "shapeseek.format", FORMAT, "siglip", settings, "checksum", sum);
    return json_object_set_new(draft->header, "__metadata__", metadata) ? FAIL(SSK_NO_MEMORY, "out of memory")
                                                                        : SSK_OK;
}

static ssk_status prepend_header(siglip_draft *draft) {
    size_t used = json_dumpb(draft->header, NULL, 0, JSON_COMPACT);
    size_t size = round_up(LENGTH_BYTES + used, CACHE_LINE);
    uint64_t length = size - LENGTH_BYTES;
    TRY(RESERVE(draft->bytes, draft->capacity, size + draft->size));
    memmove(draft->bytes + size, draft->bytes, draft->size);
    memcpy(memset(draft->bytes, ' ', size), &length, LENGTH_BYTES);
    draft->size += size;
    return used && json_dumpb(draft->header, draft->bytes + LENGTH_BYTES, used, JSON_COMPACT) == used
               ? SSK_OK
               : FAIL(SSK_NO_MEMORY, "out of memory");
}

ssk_status siglip_draft_finish(siglip_draft *draft, const siglip_config *config, size_t parameters,
                               ssk_buffer *file) {
    json_t *object = json_pack(SETTINGS(, config, (json_int_t)parameters));
    char *settings = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(object);
    ssk_status status = settings ? add_metadata(draft, settings) : FAIL(SSK_NO_MEMORY, "out of memory");
    free(settings);
    TRY(status);
    TRY(prepend_header(draft));
    *file = (ssk_buffer){draft->bytes, draft->size};
    draft->bytes = NULL;
    return SSK_OK;
}

void siglip_draft_free(siglip_draft *draft) {
    json_decref(draft->header);
    free(draft->bytes);
}
