/* What the handlers share. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include "serve/access.h"
#include "serve/cache.h"
#include "serve/connections.h"
#include "serve/duplicates.h"
#include "serve/lanes.h"
#include "serve/page.h"
#include "serve/upload.h"

struct server {
    const server_settings *settings;
    ssk_options options; /* the user's, with a callback that cancels work once the server is stopping */
    _Atomic bool stopping;
    ssk_index *index;
    access_rules access;
    page_file *page;

    lanes lanes;
    cache thumbnails, meshes, kept_uploads;
    duplicates_job duplicates;

    /* Only the thread that runs the sockets touches these. */
    connections connections;
    upload_space upload_space;
};

#endif
