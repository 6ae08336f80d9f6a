#include "serve/routes.h"

#include "serve/comparisons.h"
#include "serve/downloads.h"
#include "serve/entries.h"
#include "serve/previews.h"
#include "serve/queries.h"
#include "serve/server.h"

#include <stdio.h>

typedef struct {
    const char *method, *pattern; /* a star stands for an id */
    handler *handle;
    lane_id lane;          /* the uploads' lane has a file: a POST's body, or the kept upload */
    const char *arguments; /* their names, with spaces between */
} route;

#define SEARCH_ARGUMENTS "text k folder min_score min_size max_size rerank fold pose same_size"
#define SCAN_ARGUMENTS "camera object with part matrix"
#define COMPARE_ARGUMENTS "with part query_part tolerance"

static const route routes[] = {
    {"GET", "/api/index", entries_census, LANE_INDEX, ""},
    {"GET", "/api/entries", entries_list, LANE_INDEX, "name folder limit after"},
    {"GET", "/api/entries/*", entries_show, LANE_INDEX, ""},
    {"GET", "/api/entries/*/similar", queries_by_entry, LANE_SEARCHES, SEARCH_ARGUMENTS},
    {"GET", "/api/entries/*/thumbnail", previews_entry_thumbnail, LANE_INDEX, "part"},
    {"GET", "/api/entries/*/mesh", previews_entry_mesh, LANE_INDEX, "part"},
    {"GET", "/api/entries/*/parts", entries_parts, LANE_INDEX, ""},
    {"GET", "/api/entries/*/descriptor", entries_descriptor, LANE_INDEX, ""},
    {"GET", "/api/entries/*/file", downloads_entry, LANE_PREVIEWS, ""},
    {"GET", "/api/entries/*/compare", comparisons_figures, LANE_SEARCHES, COMPARE_ARGUMENTS},
    {"GET", "/api/entries/*/overlay", comparisons_overlay, LANE_SEARCHES, COMPARE_ARGUMENTS},
    {"GET", "/api/folders", entries_folders, LANE_INDEX, "folder"},
    {"GET", "/api/search", queries_by_text, LANE_SEARCHES, SEARCH_ARGUMENTS},
    {"POST", "/api/search", queries_by_file, LANE_UPLOADS, "name camera box " SEARCH_ARGUMENTS},
    {"POST", "/api/uploads", queries_keep_file, LANE_UPLOADS, "name camera"},
    {"GET", "/api/uploads/*/similar", queries_by_kept_file, LANE_UPLOADS, "camera box " SEARCH_ARGUMENTS},
    {"GET", "/api/uploads/*/preview", previews_upload, LANE_UPLOADS, SCAN_ARGUMENTS},
    {"GET", "/api/uploads/*/thumbnail", previews_upload_thumbnail, LANE_UPLOADS, SCAN_ARGUMENTS},
    {"GET", "/api/uploads/*/photo", previews_upload_photo, LANE_UPLOADS, ""},
    {"GET", "/api/uploads/*/compare", comparisons_figures, LANE_UPLOADS, COMPARE_ARGUMENTS},
    {"GET", "/api/uploads/*/overlay", comparisons_overlay, LANE_UPLOADS, COMPARE_ARGUMENTS},
    {"GET", "/api/duplicates", duplicates_list, LANE_INDEX, "offset limit"},
    {"POST", "/api/session", access_log_in, LANE_INDEX, ""},
    {"DELETE", "/api/session", access_log_out, LANE_INDEX, ""},
};

static bool matches(request *r, const char *pattern) {
    size_t start = strcspn(pattern, "*");
    if (!pattern[start] || strncmp(r->path, pattern, start) != 0)
        return strcmp(r->path, pattern) == 0;
    size_t length = strspn(r->path + start, "0123456789abcdef");
    snprintf(r->id, sizeof r->id, "%.*s", (int)length, r->path + start);
    return length > 0 && length < sizeof r->id && strcmp(r->path + start + length, pattern + start + 1) == 0;
}

/* Else notes the method that would do. */
static bool allows(request *r, const char *allowed, const char *method) {
    bool reads = strcmp(allowed, "GET") == 0;
    if (strcmp(method, allowed) == 0 || (reads && strcmp(method, "HEAD") == 0))
        return true;
    size_t used = strlen(r->allow);
    snprintf(r->allow + used, sizeof r->allow - used, "%s%s", used ? ", " : "",
             reads ? "GET, HEAD" : allowed);
    return false;
}

static const route *find_route(request *r, const char *method) {
    for (const route *each = routes; each < routes + COUNT_OF(routes); each++)
        if (matches(r, each->pattern) && allows(r, each->method, method)) {
            *r->allow = '\0';
            return each;
        }
    if (*r->allow)
        refuse(r, MHD_HTTP_METHOD_NOT_ALLOWED, "this address takes only %s", r->allow);
    else
        refuse(r, MHD_HTTP_NOT_FOUND, "there is nothing at this address");
    return NULL;
}

/* The page's own files need no token: they hold nothing of the collection, and they ask for it. */
void routes_choose(request *r, const char *method, size_t body_size) {
    if (!access_check_site(r))
        return;
    if (page_has(r->path) && allows(r, "GET", method)) {
        page_reply(r);
        return;
    }
    const route *chosen = access_check_visitor(r) ? find_route(r, method) : NULL;
    if (!chosen || !request_check_arguments(r, chosen->arguments))
        return;
    r->next = chosen->handle;
    r->lane = chosen->lane;
    if (chosen->lane == LANE_UPLOADS && strcmp(chosen->method, "POST") == 0)
        upload_begin(r, body_size);
    else if (body_size)
        refuse(r, MHD_HTTP_BAD_REQUEST, "this address takes no body");
    else if (chosen->lane == LANE_UPLOADS)
        upload_reopen(r);
}
