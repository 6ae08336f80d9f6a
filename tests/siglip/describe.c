/* Runs the SigLIP that --with words would use, for tests/siglip and bench/siglip.py.
 *
 * usage: describe [streamed-]texts|tokens|photos|views|profile auto|f32|bf16|int8 THREADS < LINES
 *
 * Each line is a text in JSON or a picture's path, and gets a JSON array. `profile` takes views too, and
 * prints the milliseconds of each kind of layer instead. */
#include "base/memory.h"
#include "base/options.h"
#include "import/words_model.h"
#include "siglip/file.h"
#include "siglip/tokenizer.h"

#include <stdio.h>
#include <string.h>

static void require(ssk_status status) {
    if (status != SSK_OK) {
        fprintf(stderr, "%s\n", error_message());
        _Exit(1);
    }
}

static bool read_line(char **line) {
    size_t capacity = 0;
    free(*line);
    *line = NULL;
    if (getline(line, &capacity, stdin) < 0) {
        free(*line);
        return false;
    }
    (*line)[strcspn(*line, "\n")] = '\0';
    return true;
}

static bool read_text(json_t **text) {
    json_decref(*text);
    *text = json_loadf(stdin, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
    return *text;
}

static void print_tokens(const siglip_source *source) {
    siglip_part part;
    tokenizer words = {0};
    int32_t tokens[1024];
    require(siglip_part_open(source, SIGLIP_TOKENIZER, false, &part));
    require(siglip_part_fill(&part, source, part.whole));
    const nn_tensor *model = part.weights.tensors[0];
    require(tokenizer_open(&words, model->data, model->count, part.config.vocabulary));
    for (json_t *text = NULL; read_text(&text); puts("]")) {
        require(tokenize(&words, json_string_value(text), tokens, part.config.length));
        for (int i = 0; i < part.config.length; i++)
            printf("%c%d", i ? ',' : '[', tokens[i]);
    }
    tokenizer_close(&words);
    siglip_part_free(&part);
}

static void print_vector(const siglip_tower *tower, const float *vector) {
    for (int i = 0; i < siglip_facts_of(tower)->width; i++)
        printf("%c%.9g", i ? ',' : '[', vector[i]);
    puts("]");
}

static void describe_texts(siglip_tower *tower, float *vector) {
    for (json_t *text = NULL; read_text(&text); print_vector(tower, vector))
        require(siglip_describe_text(tower, json_string_value(text), vector));
}

static void describe_picture(siglip_tower *tower, const char *path, bool is_photo, float *vector) {
    const photo_settings *settings = &siglip_facts_of(tower)->photo;
    uint8_t *pixels = NEW(uint8_t, 3 * (size_t)settings->side * settings->side);
    require(is_photo ? photo_read(path, settings, pixels) : view_read(path, settings->side, pixels));
    require((is_photo ? siglip_describe_photo : siglip_describe_view)(tower, 0, pixels, vector));
    free(pixels);
}

/* Each layer's best time, which a busy machine disturbs least. */
static void profile(siglip_tower *tower, float *vector) {
    enum { MAX_LAYERS = 1024 };
    static double best[MAX_LAYERS], before[MAX_LAYERS];
    const nn_program *program = siglip_program_of(tower);
    nn_node_time time;
    for (char *path = NULL; read_line(&path);) {
        describe_picture(tower, path, false, vector);
        for (int i = 0; i < MAX_LAYERS && nn_profile(program, i, &time); i++) {
            double seconds = time.forward_seconds - before[i];
            best[i] = before[i] > 0 ? MIN(best[i], seconds) : seconds;
            before[i] = time.forward_seconds;
        }
    }
    for (int i = 0; i < MAX_LAYERS && nn_profile(program, i, &time); i++)
        if (time.op)
            printf("[\"%s\",\"%s\",%.0f,%.6f]\n", time.op, time.name, time.work, 1e3 * best[i]);
}

int main(int count, char **arguments) {
    static const char *const precisions[] = {"auto", "f32", "bf16", "int8"};
    static float vector[4096];
    if (count != 4)
        return 2;
    const char *job = arguments[1];
    ssk_options options = {.threads = (int)strtol(arguments[3], NULL, 10)};
    for (size_t i = 0; i < COUNT_OF(precisions); i++)
        if (strcmp(arguments[2], precisions[i]) == 0)
            options.precision = (ssk_precision)i;
    ssk_buffer file;
    require(words_model_obtain(&options, &file));
    siglip_source source = siglip_source_of(&file);
    siglip_tower *tower = NULL;
    if (strcmp(job, "tokens") == 0) {
        print_tokens(&source);
    } else if (strstr(job, "texts")) {
        require(
            (strstr(job, "streamed") ? siglip_stream_texts : siglip_open_texts)(&source, &options, &tower));
        describe_texts(tower, vector);
    } else {
        require(siglip_open_pictures(&source, &options, NN_ONE_TEAM, &tower));
        if (strcmp(job, "profile") == 0)
            profile(tower, vector);
        for (char *path = NULL; read_line(&path); print_vector(tower, vector))
            describe_picture(tower, path, strcmp(job, "photos") == 0, vector);
    }
    siglip_close(tower);
    free(file.bytes);
    return 0;
}
