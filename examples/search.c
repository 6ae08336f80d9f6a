/* Prints the ten shapes of an index that most resemble a query.
 *
 *     cc search.c -o search $(pkg-config --cflags --libs shapeseek)
 *     ./search parts.index bracket.stl */
#include <shapeseek.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: search INDEX QUERY\n", stderr);
        return 2;
    }
    ssk_index *index = NULL;
    ssk_results results = {0};

    ssk_status status = ssk_index_open(argv[1], NULL, &index);
    if (status == SSK_OK)
        status = ssk_search(index, argv[2], 10, &results);
    if (status != SSK_OK)
        fprintf(stderr, "search: %s\n", ssk_last_error());

    for (size_t i = 0; i < results.count; i++)
        printf("%.3f %s\n", results.matches[i].score, results.matches[i].path);

    ssk_results_free(&results);
    ssk_index_close(index);
    return status != SSK_OK;
}
