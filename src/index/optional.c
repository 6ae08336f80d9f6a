#include "index/optional.h"

#include "base/memory.h"
#include "index/entries.h"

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

const optional_space OPTIONAL_SPACES[SSK_SPACE_COUNT] = {
    [OPTIONAL_SCANS] = {.name = SCANS_SPACE, .obtain = obtain_sides, .parse = parse_network},
    [OPTIONAL_WORDS] = {.name = WORDS_SPACE},
    [OPTIONAL_PHOTOS] = {.name = PHOTOS_SPACE}};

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
    return space_model_status(file, (place < 0 ? parse_network : OPTIONAL_SPACES[place].parse)(whole, model));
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
