#include "formats/scene/xml.h"

#include "base/memory.h"
#include "base/module.h"
#include "formats/origin.h"
#include "formats/scene/names.h"

#include <unistd.h>

static ssk_status outcome(ssk_status status, const xml_listener *listener) {
    char quote[QUOTE_SIZE];
    return *listener->cause ? FAIL(status, "%s", name_quote(quote, listener->cause)) : status;
}

static size_t give_text(void *in, void *bytes, size_t most) { return input_copy(in, bytes, most); }

ssk_status xml_read_text(input *in, const char *purpose, xml_listener *listener) {
    const void *table;
    TRY(module_load("xml", purpose, &table));
    TRY(input_begin_text(in));
    return outcome(((const xml_module *)table)->parse_text(give_text, in, listener), listener);
}

ssk_status xml_read_archive(const char *path, const char *purpose, xml_listener *listener) {
    const void *table;
    int descriptor;
    size_t size;
    TRY(module_load("xml", purpose, &table));
    TRY(origin_open_seekable(path, &descriptor, &size));
    ssk_status status = ((const xml_module *)table)->parse_archive(descriptor, size, listener);
    close(descriptor);
    return outcome(status, listener);
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (const char **pair = attributes; *pair; pair += 2)
        if (xml_is(*pair, name))
            return pair[1];
    for (const char **pair = attributes; *pair; pair += 2)
        if (strchr(*pair, ':') && xml_is(strchr(*pair, ':') + 1, name))
            return pair[1];
    return "";
}

ssk_status xml_label_add(xml_labels *list, xml_label label) {
    TRY(RESERVE(list->labels, list->capacity, list->count + 1));
    list->labels[list->count++] = label;
    return SSK_OK;
}

static int by_key(const void *first, const void *second) {
    const xml_label *a = first, *b = second;
    return a->name != b->name ? (a->name > b->name) - (a->name < b->name)
                              : (a->number > b->number) - (a->number < b->number);
}

const xml_label *xml_label_find(xml_labels *list, uint64_t name, size_t number) {
    if (!list->count)
        return NULL;
    if (!list->sorted)
        qsort(list->labels, list->count, sizeof *list->labels, by_key);
    list->sorted = true;
    return bsearch(&(xml_label){name, number, 0}, list->labels, list->count, sizeof *list->labels, by_key);
}
