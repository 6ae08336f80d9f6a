/* Typed settings: a table says where each key lives in a struct and which values it takes. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/error.h"

#include <jansson.h>

enum { SETTING_LIST_SIZE = 8, SETTING_TEXT_SIZE = 160 };

typedef struct {
    int count, values[SETTING_LIST_SIZE];
} setting_list;

typedef enum {
    SETTING_INTEGER, /* int */
    SETTING_REAL,    /* float */
    SETTING_FLAG,    /* int, from yes or no */
    SETTING_CHOICE,  /* int, the place of a word in `words` */
    SETTING_SUBSET,  /* int, with a bit for each of `words` that is named */
    SETTING_LIST,    /* setting_list of integers */
    SETTING_TRIPLE   /* float[3] */
} setting_type;

typedef struct {
    const char *key;
    setting_type type;
    size_t offset;
    const char *initial;
    double low, high;
    const char *words; /* separated by spaces */
} setting;

/* The message names the value and what is allowed, not the key. */
ssk_status setting_parse(const setting *entry, const char *text, void *structure);
void setting_print(const setting *entry, const void *structure, char text[SETTING_TEXT_SIZE]);

/* Calls `assign` with each "section.key" and value of an INI file, in order. A repeated key is an error. */
typedef ssk_status (*setting_assign)(void *user, const char *key, const char *value);
ssk_status settings_read_file(const char *path, setting_assign assign, void *user);

/* The same for the text of a JSON object of "section.key": "value". */
ssk_status settings_read_json(const char *text, setting_assign assign, void *user);

/* Such an object as an INI file. NULL when out of memory. */
char *settings_to_ini(json_t *settings);

/* A key whose values differ between two objects, or NULL. */
const char *settings_first_difference(json_t *a, json_t *b);

#endif
