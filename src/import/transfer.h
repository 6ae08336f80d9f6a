/* The optional module that speaks HTTP and computes the hub's hashes. */
#ifndef IMPORT_TRANSFER_H
#define IMPORT_TRANSFER_H

#include <stdbool.h>
#include <stddef.h>

enum { HEADER_SIZE = 128, SHA1_DIGITS = 40, SHA256_DIGITS = 64 };

typedef struct {
    const char *url;
    const char *token; /* or NULL. Dropped at the first redirect to another scheme, host or port */
    long timeout;      /* seconds without an answer */
    /* Takes the body of a successful answer. With NULL, only the headers are asked for. */
    bool (*receive)(void *user, const void *bytes, size_t size);
    bool (*proceed)(void *user); /* called often; either ends the transfer by returning false */
    void *user;
} transfer_request;

/* Headers are as the server sent them, so untrusted, and "" when absent. */
typedef struct {
    long status;
    char commit[HEADER_SIZE], etag[HEADER_SIZE], size[HEADER_SIZE], error_code[HEADER_SIZE],
        retry_after[HEADER_SIZE];
    char problem[256]; /* why there is no whole answer */
} transfer_response;

typedef struct {
    bool (*exchange)(const transfer_request *request, transfer_response *response);
    /* The hub names a large file by its SHA-256, and a small one by its SHA-1 as a Git blob. */
    void (*sha256)(const void *bytes, size_t size, char digits[SHA256_DIGITS + 1]);
    void (*git_sha1)(const void *bytes, size_t size, char digits[SHA1_DIGITS + 1]);
} transfer_module;

#endif
