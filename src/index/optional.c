#include "index/optional.h"

#include "base/memory.h"
#include "import/words_model.h"
#include "index/entries.h"
#include "index/viewers.h"

static ssk_status hold_network(ssk_status status, neural_model *network, space_model *model) {
    *model = status == SSK_OK ? space_model_holding(network) : (space_model){0};
    return status;
}

static ssk_status parse_network(ssk_buffer file, space_model *model) {
    neural_model *network;
    ssk_status status = model_parse(file, &network);
    return hold_network(status, network, model);
}

static ssk_status obtain_sides(const ssk_options *options, space_model *model) {
    (void)options;
    neural_model *network;
    ssk_status status = model_load_sides(&network);
    return hold_network(status, network, model);
}

static ssk_status obtain_studio(const ssk_options *options, space_model *model) {
    (void)options;
    neural_model *network;
    ssk_status status = model_load_studio(&network);
    return hold_network(status, network, model);
}

static ssk_status hold_siglip(ssk_buffer file, space_model *model) {
    siglip_source source = siglip_source_of(&file);
    siglip_facts facts;
    *model = (space_model){.file = file};
    TRY(siglip_inspect(&source, &facts));
    memcpy(model->checksum, facts.checksum, sizeof model->checksum);
    model->width = facts.width;
    return SSK_OK;
}

static ssk_status parse_siglip(ssk_buffer file, space_model *model) {
    siglip_source source = siglip_source_of(&file);
    TRY(hold_siglip(file, model));
    return siglip_verify(&source);
}

static ssk_status obtain_siglip(const ssk_options *options, space_model *model) {
    ssk_buffer file;
    *model = (space_model){0};
    TRY(words_model_obtain(options, &file));
    return hold_siglip(file, model);
}

const optional_space OPTIONAL_SPACES[SSK_SPACE_COUNT] = {
    [OPTIONAL_SCANS] = {.name = SCANS_SPACE, .obtain = obtain_sides, .parse = parse_network},
    [OPTIONAL_WORDS] = {.name = WORDS_SPACE,
                        .obtain = obtain_siglip,
                        .parse = parse_siglip,
                        .outlasts_rebuild = true,
                        .viewer = &LOOKS_VIEWER},
    [OPTIONAL_PHOTOS] = {
        .name = PHOTOS_SPACE, .obtain = obtain_studio, .parse = parse_network, .viewer = &PHOTOS_VIEWER}};

int optional_place(const space *asked) {
    int place = SSK_SPACE_COUNT - 1;
    while (place >= 0 && strcmp(asked->name, OPTIONAL_SPACES[place].name) != 0)
        place--;
    return place;
}

unsigned optional_bits(const index_file *file) {
    unsigned bits = 0;
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        bits |= optional_find(file, place) ? optional_bit(place) : 0;
    return bits;
}

ssk_status optional_add(index_file *file, int place, const space_model *model) {
    return space_add(file, &(space_kind){.name = OPTIONAL_SPACES[place].name,
                                         .number = optional_number(place),
                                         .model = *model,
                                         .bits = OPTIONAL_BITS,
                                         .chunk_bytes = MODEL_CHUNK_BYTES});
}

ssk_status optional_read_model(index_file *file, const space *of, space_model *model) {
    int place = optional_place(of);
    ssk_buffer whole;
    *model = (space_model){0};
    TRY(space_read_file(file, of->set.number, &whole));
    ssk_status status = (place < 0 ? parse_network : OPTIONAL_SPACES[place].parse)(whole, model);
    if (status != SSK_OK)
        space_model_free(model);
    return space_model_status(file, status);
}

static ssk_status read_stored(void *user, size_t offset, size_t size, void *bytes) {
    const stored_source *stored = user;
    return space_read_range(stored->file, stored->number, offset, size, bytes);
}

ssk_status optional_source(index_file *file, int place, stored_source *made) {
    *made = (stored_source){
        .source = {.read = read_stored, .user = made}, .file = file, .number = optional_number(place)};
    return space_file_size(file, made->number, &made->source.size);
}

/* Ready-made views have no surface to describe, so nothing waits for them. */
ssk_status optional_count_missing(index_file *file, size_t missing[SSK_SPACE_COUNT]) {
    int64_t entries, pictured = -1;
    TRY(entries_count(&file->db, &entries));
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        const space *counted = optional_find(file, place);
        int64_t left = counted ? entries - counted->filled : 0;
        if (left > 0 && pictured < 0)
            TRY(database_number(&file->db, "SELECT count(*) FROM files WHERE views", NULL, &pictured));
        missing[place] = left > 0 ? (size_t)MAX(left - pictured, 0) : 0;
    }
    return SSK_OK;
}
