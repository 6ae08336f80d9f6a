#include "cli/output.h"
#include "cli/progress.h"
#include "serve/module.h"

#include <signal.h>

static void print_address(const char *url, bool beyond_loopback) {
    print_result(json_pack("{ss}", "url", url), "%s", url);
    print_note("open that address in a browser; Ctrl-C stops the server");
    if (beyond_loopback)
        print_note("the token and the shapes cross the network unencrypted; 'man shapeseek-serve' shows how "
                   "to add TLS");
}

static bool is_interrupted(void) { return progress_update(NULL, "serving", 0, 0); }

static void print_failure(const char *message) { failure("%s", message); }

static exit_code run(const command_line *line) {
    const void *table;
    PROCEED(outcome(ssk_load_module("serve", "serving, which is built only with libmicrohttpd,", &table)));
    const server_module *server = table;
    progress_start(true);
    signal(SIGPIPE, SIG_IGN);
    ssk_status status = server->run(
        &(server_settings){.index = line->operands[0],
                           .listen = line->text[OPTION_LISTEN] ? line->text[OPTION_LISTEN] : "127.0.0.1:8337",
                           .token_file = line->text[OPTION_TOKEN_FILE],
                           .options = line->options,
                           .text = json_text,
                           .listening = print_address,
                           .should_stop = is_interrupted,
                           .failed = print_failure});
    return status == SSK_OK ? EXIT_DONE : status == SSK_INVALID ? EXIT_USAGE : EXIT_FAILED;
}

const command serve_command = {
    .name = "serve",
    .usage = "INDEX",
    .summary = "Browse and search an index in a web browser",
    .details = "Serves a page and a JSON API, and prints their address. Port 0 picks a free one.\n"
               "An address that other machines can reach needs --token-file.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(LISTEN) | TAKES(TOKEN_FILE),
    .run = run};
