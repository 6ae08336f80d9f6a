#include "import/family.h"

#include "base/c_locale.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { COUNT_LIMIT = 1 << 20 };

void derive(conversion *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->derived[job->derived_count++], SETTING_TEXT_SIZE, format, arguments);
    va_end(arguments);
}

/* By Jansson, whose decimal point does not follow the caller's locale. */
ssk_status derive_numbers(conversion *job, const char *key, const double *values, size_t count) {
    char text[3][32] = {""};
    for (size_t i = 0; i < count; i++) {
        json_t *number = json_real(values[i]);
        size_t length =
            json_dumpb(number, text[i], sizeof text[i] - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        json_decref(number);
        if (!length)
            return FAIL(SSK_DAMAGED, "its configuration gives no finite %s", key);
    }
    derive(job, "%s=%s %s %s", key, text[0], text[1], text[2]);
    return SSK_OK;
}

bool is_overridden(const conversion *job, const char *key) {
    for (size_t i = 0; i < job->override_count; i++)
        if (c_strcasestr(job->overrides[i], key))
            return true;
    return false;
}

nn_name source_name(const conversion *job, const char *format, ...) {
    nn_name name = nn_child(NN_ROOT, "%s", job->prefix);
    size_t length = strlen(name.text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text + length, sizeof name.text - length, format, arguments);
    va_end(arguments);
    return name;
}

const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

bool is_among(const char *word, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return true;
    return false;
}

bool has_tensor_under(const conversion *job, const char *start) {
    nn_name whole = source_name(job, "%s", start);
    for (size_t i = 0; i < job->tensors->count; i++)
        if (after(job->tensors->tensors[i].name, whole.text))
            return true;
    return false;
}

int count_numbered(const conversion *job, const char *start) {
    nn_name whole = source_name(job, "%s", start);
    long highest = -1;
    for (size_t i = 0; i < job->tensors->count; i++) {
        const char *rest = after(job->tensors->tensors[i].name, whole.text);
        long number = rest && isdigit((unsigned char)*rest) ? strtol(rest, NULL, 10) : -1;
        highest = MAX(highest, number);
    }
    return (int)MIN(highest, COUNT_LIMIT) + 1;
}

static json_t *given(json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static ssk_status refuse_type(const char *key, const char *wanted) {
    return FAIL(SSK_DAMAGED, "%s in its configuration is not %s", key, wanted);
}

ssk_status read_number(json_t *object, const char *key, double *value) {
    json_t *found = given(object, key);
    if (found && !json_is_number(found))
        return refuse_type(key, "a number");
    *value = found ? json_number_value(found) : *value;
    return SSK_OK;
}

ssk_status read_count(json_t *object, const char *key, int *value) {
    json_t *found = given(object, key);
    double number = json_number_value(found);
    if (found && (number < 1 || number > COUNT_LIMIT || number != floor(number)))
        return refuse_type(key, "a count");
    *value = found ? (int)number : *value;
    return SSK_OK;
}

ssk_status read_flag(json_t *object, const char *key, bool *value) {
    json_t *found = given(object, key);
    if (found && !json_is_boolean(found))
        return refuse_type(key, "true or false");
    *value = found ? json_is_true(found) : *value;
    return SSK_OK;
}

ssk_status expect_word(json_t *config, const char *key, const char *words) {
    json_t *found = given(config, key);
    if (found && !json_is_string(found))
        return refuse_type(key, "text");
    if (found && !is_among(json_string_value(found), words))
        return FAIL(SSK_UNSUPPORTED, "%s is '%.100s' in " CONFIG_FILE "; Shapeseek computes only: %s", key,
                    json_string_value(found), words);
    return SSK_OK;
}

ssk_status check_timm_arguments(const conversion *job, const char *understood) {
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(job->config, "model_args"), key, value) {
        if (!is_among(key, understood) && !is_among(key, "num_classes in_chans") && !strstr(key, "drop_"))
            return FAIL(SSK_UNSUPPORTED,
                        "model_args in " CONFIG_FILE " sets %.100s, which Shapeseek does not follow", key);
    }
    return SSK_OK;
}

ssk_status refuse_architecture(const conversion *job) {
    return FAIL(SSK_UNSUPPORTED,
                "Shapeseek does not compute the architecture %.100s (see shapeseek-import(1))",
                job->architecture);
}

ssk_status refuse_transformers_config(const conversion *job) {
    if (!job->architecture && json_object_get(job->config, "model_type"))
        return FAIL(SSK_DAMAGED, CONFIG_FILE " is for the transformers library, but the tensors are not");
    return SSK_OK;
}
