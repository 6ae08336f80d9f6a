/* ---- Indexes ---- */

typedef struct ssk_index ssk_index;

typedef struct {
    size_t added, updated, removed, unchanged, skipped;
} ssk_changes;

/* Creates the index or brings it up to date with the files and folders in `paths`. A NULL `model` is the
 * index's own, or the starter for a new index. Another model than the index's own is refused, unless
 * `rebuild` is set. */
SSK_API ssk_status ssk_index_update(const char *index, const char *const *paths, size_t count,
                                    const char *model, int rebuild, const ssk_options *options,
                                    ssk_changes *changes);

/* Opens an index for searching. */
SSK_API ssk_status ssk_index_open(const char *path, const ssk_options *options, ssk_index **index);
SSK_API void ssk_index_close(ssk_index *index);

typedef struct {
    int format;
    size_t entries;
} ssk_index_info;

SSK_API ssk_status ssk_index_inspect(ssk_index *index, ssk_index_info *info);

/* The index's own model, which lives as long as the handle. */
SSK_API ssk_model *ssk_index_model(ssk_index *index);

typedef struct {
    char *path;
    float score;
} ssk_match;

typedef struct {
    ssk_match *matches; /* best first */
    size_t count;
} ssk_results;

/* Searches with a file, and re-ranks. */
SSK_API ssk_status ssk_search(ssk_index *index, const char *query, size_t count, ssk_results *results);

/* Ranks by the dot product. */
SSK_API ssk_status ssk_search_descriptor(ssk_index *index, const float *descriptor, size_t count,
                                         ssk_results *results);
/* Then reorders the best results by their neighbours; `descriptor` has unit length. Each place keeps its
 * score. A copy of the query comes first. */
SSK_API ssk_status ssk_search_reranked(ssk_index *index, const float *descriptor, size_t count,
                                       ssk_results *results);
SSK_API void ssk_results_free(ssk_results *results);
