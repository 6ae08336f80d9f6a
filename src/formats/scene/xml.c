#include "formats/scene/xml.h"

#include "base/memory.h"
#include "base/module.h"
#include "formats/scene/names.h"

ssk_status xml_read(input *in, const char *purpose, mending kind, xml_listener *listener) {
    const void *table;
    char quote[QUOTE_SIZE];
    TRY(module_load("xml", purpose, &table));
    TRY(input_begin_text(in));
    mender text = {.in = in, .left = SIZE_MAX, .kind = kind};
    ssk_status status = ((const xml_module *)table)->parse(mend_read, &text, listener);
    return *listener->cause ? FAIL(status, "%s", name_quote(quote, listener->cause)) : status;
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
