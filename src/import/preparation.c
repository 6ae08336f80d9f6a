/* How timm's and transformers' JSON files say that a photo is resized, cropped and normalised. */
#include "import/family.h"

#include <limits.h>
#include <string.h>

enum { PILLOW_BILINEAR = 2, PILLOW_BICUBIC = 3, CONVNEXT_STRETCHES_FROM = 384 };

const preparation imagenet_preparation = {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}, .crop = 0.875};

/* One number for each channel, or one for all. */
static ssk_status read_channels(json_t *object, const char *key, double values[3]) {
    json_t *given = json_object_get(object, key);
    size_t count = json_array_size(given);
    for (size_t i = 0; i < 3 && given && !json_is_null(given); i++) {
        json_t *value = count == 1 || count == 3 ? json_array_get(given, i % count) : given;
        if (!json_is_number(value))
            return FAIL(SSK_DAMAGED, "%s in its configuration is not three numbers", key);
        values[i] = json_number_value(value);
    }
    return SSK_OK;
}

static ssk_status refuse_unless_overridden(const conversion *job, const char *what, const char *value,
                                           const char *key) {
    if (is_overridden(job, key))
        return SSK_OK;
    return FAIL(SSK_UNSUPPORTED, "Shapeseek lacks the %s %.100s; choose the nearest with the setting %s",
                what, value, key);
}

/* Sets `second` if the key's text is the second word. */
static ssk_status read_either(const conversion *job, json_t *object, const char *key,
                              const char *const words[2], const char *setting_key, bool *second) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text)
        return SSK_OK;
    *second = strcmp(text, words[1]) == 0;
    return *second || strcmp(text, words[0]) == 0 ? SSK_OK
                                                  : refuse_unless_overridden(job, key, text, setting_key);
}

static ssk_status read_timm(const conversion *job, preparation *photos) {
    json_t *nested = json_object_get(job->config, "pretrained_cfg"), *data = nested ? nested : job->config;
    TRY(read_channels(data, "mean", photos->mean));
    TRY(read_channels(data, "std", photos->deviation));
    TRY(read_number(data, "crop_pct", &photos->crop));
    TRY(read_either(job, data, "interpolation", (const char *const[]){"bilinear", "bicubic"}, "photos.filter",
                    &photos->bicubic));
    return read_either(job, data, "crop_mode", (const char *const[]){"center", "squash"}, "photos.fit",
                       &photos->stretch);
}

/* A size is a number, a shortest edge, or a height and a width. Only the last two say how the photo fits. */
static ssk_status read_size(json_t *processor, const char *key, int *side, bool *stretch) {
    json_t *size = json_object_get(processor, key);
    if (!json_is_object(size))
        return read_count(processor, key, side);
    int height = 0, width = 0, shortest = 0;
    TRY(read_count(size, "height", &height));
    TRY(read_count(size, "width", &width));
    TRY(read_count(size, "shortest_edge", &shortest));
    if (height != width || !height == !shortest)
        return FAIL(SSK_UNSUPPORTED, "%s in " PREPROCESSOR_FILE " is neither a square nor a shortest edge",
                    key);
    *side = shortest ? shortest : height;
    *stretch = !shortest;
    return SSK_OK;
}

/* Two processors take `size` for what remains after cropping to crop_pct. PoolFormer's then keeps its
 * crop_size. ConvNeXt's, which ResNets and converted checkpoints use too, keeps `size`, and stretches large
 * pictures. Any other ignores the key. */
static ssk_status read_crop_share(json_t *processor, int *resized, int *kept, bool *cropped, bool *stretch) {
    const char *name = json_string_value(json_object_get(processor, "image_processor_type"));
    name = name ? name : json_string_value(json_object_get(processor, "feature_extractor_type"));
    bool poolformer = name && after(name, "PoolFormer"),
         convnext =
             name ? after(name, "ConvNext") != NULL : json_is_number(json_object_get(processor, "crop_pct"));
    if (!poolformer && !convnext)
        return SSK_OK;
    double share = poolformer ? 0.9 : 0.875;
    TRY(read_number(processor, "crop_pct", &share));
    if (!(share > 0 && share <= 1 && *resized / share < INT_MAX))
        return FAIL(SSK_UNSUPPORTED, "crop_pct in " PREPROCESSOR_FILE " must be above 0 and at most 1");
    *stretch = convnext && *resized >= CONVNEXT_STRETCHES_FROM;
    *cropped = !*stretch;
    *kept = convnext ? *resized : *kept;
    *resized = (int)(*resized / share);
    return SSK_OK;
}

static ssk_status read_geometry(const conversion *job, preparation *photos) {
    json_t *processor = job->preprocessor;
    int resized = (int)(USUAL_SIDE / photos->crop), kept = USUAL_SIDE;
    bool cropped = !photos->stretch, square;
    TRY(read_size(processor, "size", &resized, &photos->stretch));
    TRY(read_size(processor, "crop_size", &kept, &square));
    TRY(read_flag(processor, "do_center_crop", &cropped));
    TRY(read_crop_share(processor, &resized, &kept, &cropped, &photos->stretch));
    /* Rounded down, so that dividing by it gives the resized side back. */
    float crop = cropped ? (float)kept / (float)resized : 1;
    photos->crop = cropped && (double)crop * resized > kept ? nextafterf(crop, 0) : crop;

    double filter = photos->bicubic ? PILLOW_BICUBIC : PILLOW_BILINEAR;
    TRY(read_number(processor, "resample", &filter));
    photos->bicubic = filter != PILLOW_BILINEAR;
    if (filter != PILLOW_BILINEAR && filter != PILLOW_BICUBIC)
        return refuse_unless_overridden(job, "resampling filter", nn_child(NN_ROOT, "%g", filter).text,
                                        "photos.filter");
    return SSK_OK;
}

static ssk_status read_normalisation(json_t *processor, preparation *photos) {
    bool rescaled = true, normalised = true;
    double factor = 1.0 / 255;
    TRY(read_flag(processor, "do_rescale", &rescaled));
    TRY(read_flag(processor, "do_normalize", &normalised));
    TRY(read_number(processor, "rescale_factor", &factor));
    TRY(read_channels(processor, "image_mean", photos->mean));
    TRY(read_channels(processor, "image_std", photos->deviation));
    /* Our mean and deviation are for values from 0 to 1. */
    double white = rescaled ? 255 * factor : 255;
    for (int i = 0; i < 3; i++) {
        photos->mean[i] = (normalised ? photos->mean[i] : 0) / white;
        photos->deviation[i] = (normalised ? photos->deviation[i] : 1) / white;
    }
    return SSK_OK;
}

ssk_status derive_preparation(conversion *job) {
    preparation *photos = &job->photos;
    if (job->architecture) {
        TRY(read_timm(job, photos));
    } else if (job->preprocessor) {
        TRY(read_geometry(job, photos));
        TRY(read_normalisation(job->preprocessor, photos));
    }
    derive(job, "photos.filter=%s", photos->bicubic ? "bicubic" : "bilinear");
    derive(job, "photos.fit=%s", photos->stretch ? "stretch" : photos->floor_margin ? "crop-floor" : "crop");
    TRY(derive_numbers(job, "photos.crop", &photos->crop, 1));
    TRY(derive_numbers(job, "pixels.mean", photos->mean, 3));
    return derive_numbers(job, "pixels.deviation", photos->deviation, 3);
}
