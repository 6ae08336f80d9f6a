#include "train/t3drn_images.h"

#include "base/memory.h"
#include "cluster/cluster.h"
#include "train/lost.h"

#include <omp.h>
#include <string.h>

static int cameras(const t3drn_images *self, int domain) {
    return domain == DOMAIN_VIEW ? self->context->model->config.sample.views : 1;
}

size_t t3drn_image_count(const t3drn_images *self, int domain) {
    return self->parts[domain].count * cameras(self, domain);
}

static float least_area(const t3drn_images *self, int domain) {
    const augment_config *augment = &self->context->preset.recipe.augment;
    return domain == DOMAIN_VIEW ? augment->view_area : augment->photo_area;
}

/* How many forms of an image there are, of which the first is the plain one. 0: a new one every time. */
static int variants(const t3drn_images *self, int domain) {
    return least_area(self, domain) == 1 ? 1 : self->context->preset.recipe.augment.variants;
}

static content_hash variant_key(const t3drn_images *self, int domain, size_t sample, int variant) {
    size_t views = (size_t)cameras(self, domain);
    float area = variant ? least_area(self, domain) : 1;
    content_hash parts[] = {
        sample_cache_key(&self->caches[domain], self->parts[domain].indices[sample / views]),
        self->layers,
        {sample % views, (uint64_t)variant},
        hash_bytes(&area, sizeof area)};
    return hash_bytes(parts, sizeof parts);
}

static content_hash hash_frozen_layers(const t3drn_images *self, nn_precision precision) {
    const model_config *config = &self->context->model->config;
    float settings[] = {(float)precision, (float)config->vit.heads, config->vit.epsilon,
                        (float)config->vit.form, (float)config->vit.blocks};
    content_hash parts[] = {hash_bytes(settings, sizeof settings),
                            hash_bytes(config->pixel_mean, sizeof config->pixel_mean),
                            hash_bytes(config->pixel_deviation, sizeof config->pixel_deviation)};
    bool trained;
    const nn_tensor *tensor;
    for (int i = 0; (tensor = nn_graph_tensor(nn_graph_of(self->frozen->program), i, &trained)); i++) {
        parts[0] = hash_bytes(parts, sizeof parts);
        parts[1] = hash_bytes(tensor->data, tensor->count * sizeof(float));
    }
    return hash_bytes(parts, sizeof parts);
}

static size_t token_bytes(const t3drn_images *self) { return self->frozen->width * simd_size(self->stored); }

static ssk_status open_frozen_layers(t3drn_images *self) {
    nn_precision precision;
    TRY(context_precision(self->context, &precision));
    TRY(context_describer(self->context, DESCRIBE_TOKENS, &self->frozen));
    self->stored = precision == NN_BF16 ? SIMD_BF16 : SIMD_F32;
    self->layers = hash_frozen_layers(self, precision);
    blob_store *store = self->caches[DOMAIN_PHOTO].store;
    size_t missing = 0;
    for (int domain = 0; domain < 2; domain++)
        for (size_t sample = 0; sample < t3drn_image_count(self, domain); sample++)
            for (int variant = 0; variant < variants(self, domain); variant++)
                missing += !store_touch(store, variant_key(self, domain, sample, variant));
    store_make_room(store, missing, token_bytes(self), cluster_size(self->context->options.cluster));
    return (self->tokens = memory_aligned(self->context->options.threads * token_bytes(self)))
               ? SSK_OK
               : SSK_NO_MEMORY;
}

ssk_status t3drn_images_open(t3drn_images *self) {
    const model_config *config = &self->context->model->config;
    TRY(sample_spaces_create(&config->sample, self->context->options.threads, &self->spaces));
    if (!(self->varied = memory_aligned(self->context->options.threads * sample_view_bytes(&config->sample))))
        return SSK_NO_MEMORY;
    return preset_frozen_layers(&self->context->preset) ? open_frozen_layers(self) : SSK_OK;
}

void t3drn_images_close(t3drn_images *self) {
    if (self->context)
        sample_spaces_free(self->spaces, self->context->options.threads);
    describer_free(self->frozen);
    free(self->varied);
    free(self->tokens);
    for (int domain = 0; domain < 2; domain++)
        part_free(&self->parts[domain]);
}

/* `random` is NULL for the plain form. */
static ssk_status load_pixels(const t3drn_images *self, int domain, size_t sample,
                              const random_stream *random, uint8_t *rgb) {
    const model_config *config = &self->context->model->config;
    size_t views = (size_t)cameras(self, domain), index = self->parts[domain].indices[sample / views];
    size_t pixels = sample_view_bytes(&config->sample);
    const sample_space *space = &self->spaces[omp_get_thread_num()];
    dataset *data = self->caches[domain].data;
    if (domain == DOMAIN_PHOTO && random)
        return file_check_reading(data, index,
                                  photo_read_varied(data->entries[index].path, &config->photo,
                                                    least_area(self, domain), *random, rgb));
    sample_source source = sample_cache_source(&self->caches[domain]);
    TRY(source.load(source.user, index, space));
    const uint8_t *image = space->views + sample % views * pixels;
    uint8_t *varied = self->varied + omp_get_thread_num() * pixels;
    if (random)
        TRY(view_vary(image, config->sample.side, least_area(self, domain), *random, varied));
    if (domain == DOMAIN_PHOTO)
        memcpy(rgb, image, 3 * pixels);
    else
        nn_grey_to_rgb(rgb, random ? varied : image, pixels);
    return SSK_OK;
}

static ssk_status load_image(const t3drn_images *self, int domain, size_t sample, const random_stream *chance,
                             void *image, int32_t *tag) {
    int lane = omp_get_thread_num(), count = variants(self, domain);
    random_stream random = chance ? *chance : (random_stream){0};
    int variant = !chance ? 0 : count ? (int)random_below(&random, (size_t)count) : 1;
    *tag = domain == DOMAIN_PHOTO ? self->parts[domain].labels[sample]
                                  : (int32_t)(sample % cameras(self, domain));
    /* A numbered variant follows from the image alone, so that every run can use its stored tokens. */
    if (count)
        random = random_branch(
            random_seeded(self->caches[domain]
                              .data->entries[self->parts[domain].indices[sample / cameras(self, domain)]]
                              .hash.low),
            (uint64_t)variant * SAMPLE_MAX_VIEWS + sample % cameras(self, domain));
    if (!self->frozen)
        return load_pixels(self, domain, sample, variant ? &random : NULL, image);

    blob_store *store = self->caches[domain].store;
    content_hash key = variant_key(self, domain, sample, variant);
    simd_rows stored = {(char *)self->tokens + lane * token_bytes(self), 0, self->stored},
              floats = simd_floats(image, 0);
    if (!count || !store_get(store, key, stored.data, token_bytes(self))) {
        TRY(load_pixels(self, domain, sample, variant ? &random : NULL, self->frozen->spaces[lane].views));
        TRY(describer_run(self->frozen, lane, image));
        simd.affine(stored, floats, 1, (int)self->frozen->width, NULL);
        if (count)
            store_put(store, key, stored.data, token_bytes(self));
    }
    simd.affine(floats, stored, 1, (int)self->frozen->width, NULL);
    return SSK_OK;
}

ssk_status t3drn_image_load(const t3drn_images *self, int domain, size_t sample, const random_stream *chance,
                            void *image, int32_t *tag) {
    dataset *files = self->caches[domain].data;
    const data_part *part = &self->parts[domain];
    size_t views = (size_t)cameras(self, domain), place = sample / views;
    ssk_status status;
    do {
        TRY(choose_stand_in(files, part, &place));
        status = load_image(self, domain, place * views + sample % views, chance, image, tag);
    } while (status != SSK_OK && file_is_lost(files, part->indices[place]));
    return status;
}
