#include "formats/package.h"

#include "base/memory.h"
#include "formats/archive/expansion.h"
#include "formats/archive/zip.h"
#include "formats/scene/names.h"

#include <unistd.h>

struct package {
    file_span bytes;
    directory list;
    const file_origin *from;
    footprint on_disk;
    bool *counted;   /* for each member, whether its size is in... */
    double unpacked; /* ...this sum */
};

ssk_status package_open(input *in, package **opened) {
    file_span bytes = {0};
    size_t size;
    *opened = NULL;
    TRY(input_open_seekable(in, &bytes.descriptor, &size));
    package *pack = NEW(package, 1);
    if (!pack) {
        close(bytes.descriptor);
        return SSK_NO_MEMORY;
    }
    bytes.size = size;
    *pack = (package){.bytes = bytes, .from = in->from, .on_disk = in->source->on_disk};
    ssk_status status = zip_read_directory(&pack->bytes, &pack->list);
    if (status == SSK_OK && !(pack->counted = NEW(bool, pack->list.count)))
        status = SSK_NO_MEMORY;
    if (status == SSK_OK)
        *opened = pack;
    else
        package_close(pack);
    return status;
}

void package_close(package *unused) {
    if (!unused)
        return;
    close(unused->bytes.descriptor);
    directory_free(&unused->list);
    free(unused->counted);
    free(unused);
}

size_t package_count(const package *pack) { return pack->list.count; }
const char *package_name(const package *pack, size_t number) { return pack->list.members[number].name; }

ssk_status package_open_member(package *pack, size_t number, byte_stream **opened) {
    const member *wanted = pack->list.members + number;
    bool is_new = !pack->counted[number];
    *opened = NULL;
    pack->counted[number] = true;
    pack->unpacked += is_new ? (double)wanted->size : 0;
    TRY(expansion_check(pack->on_disk, MAX_EXPANSION, pack->unpacked));
    TRY(zip_open_member(pack->bytes, wanted, opened));
    (*opened)->on_disk = pack->on_disk;
    origin_allow(pack->from, is_new ? wanted->size : 0);
    return SSK_OK;
}

static ssk_status read_member(package *pack, size_t number, ssk_status (*use)(input *, void *), void *user) {
    byte_stream *content;
    input in;
    TRY(package_open_member(pack, number, &content));
    TRY(input_begin(&in, content, package_name(pack, number)));
    in.recognised = true;
    return input_close(&in, input_verify(&in, use(&in, user)));
}

ssk_status package_read(package *pack, size_t number, ssk_status (*use)(input *content, void *user),
                        void *user) {
    char quote[QUOTE_SIZE];
    return error_about(name_quote(quote, package_name(pack, number)), read_member(pack, number, use, user));
}
