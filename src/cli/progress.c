#include "cli/progress.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.1, PLAIN_LINE_SECONDS = 15, INSIST_SECONDS = 1;

static atomic_llong interrupted_ms; /* 0 until a signal comes */

static struct {
    bool quiet, terminal, drawn;
    char task[64];
    size_t first_done, total;
    double started, shown;
} bar;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* A later SIGINT ends the program at once. One right after the first does not: timeout(1) sends two. Nor do
 * the signals of schedulers, which may follow one another while the checkpoint is being written. */
static void interrupt(int number) {
    long long ms = (long long)(now() * 1000) + 1;
    if (!interrupted_ms) {
        interrupted_ms = ms;
    } else if (number == SIGINT && (double)(ms - interrupted_ms) > INSIST_SECONDS * 1000) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void progress_start(bool quiet) {
    const char *terminal = getenv("TERM");
    bar.quiet = quiet;
    bar.terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    bar.shown = now();
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

void progress_clear(void) {
    if (bar.drawn)
        fputs("\r\033[K", stderr);
    bar.drawn = false;
}

static void format_figures(char *text, size_t size, size_t done, double seconds) {
    int used =
        bar.total ? snprintf(text, size, "%zu/%zu", done, bar.total) : snprintf(text, size, "%zu", done);
    if (done <= bar.first_done || seconds <= 0)
        return;
    double speed = (double)(done - bar.first_done) / seconds;
    used += snprintf(text + used, size - (size_t)used, ", %.*f/s", speed < 10 ? 2 : 0, speed);
    if (done >= bar.total)
        return;
    long left = (long)fmin(ceil((double)(bar.total - done) / speed), 1e9);
    if (left >= 3600)
        snprintf(text + used, size - (size_t)used, ", %ldh%02ldm left", left / 3600, left / 60 % 60);
    else
        snprintf(text + used, size - (size_t)used, ", %ldm%02lds left", left / 60, left % 60);
}

static void draw_bar(size_t done, const char *figures) {
    enum { CELLS = 24 };
    char cells[CELLS + 1] = "", line[256];
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = bar.total && i < done * CELLS / bar.total ? '#' : '.';
    snprintf(line, sizeof line, "%s [%s] %s", bar.task, cells, figures);
    /* A line that wraps could not be redrawn. */
    struct winsize window;
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, line);
    bar.drawn = true;
}

int progress_update(void *user, const char *task, size_t done, size_t total) {
    (void)user;
    if (*task && strchr(task, '\0')[-1] == '.') { /* a notice, which stays on its line */
        progress_clear();
        if (!bar.quiet)
            fprintf(stderr, "%s\n", task);
        return interrupted_ms != 0;
    }
    double time = now();
    if (strncmp(task, bar.task, sizeof bar.task - 1) != 0 || total != bar.total || done < bar.first_done) {
        snprintf(bar.task, sizeof bar.task, "%s", task);
        bar.total = total;
        bar.first_done = done;
        bar.started = time;
    }
    if (!bar.quiet && time - bar.shown >= (bar.terminal ? REDRAW_SECONDS : PLAIN_LINE_SECONDS)) {
        char figures[128];
        format_figures(figures, sizeof figures, done, time - bar.started);
        if (bar.terminal)
            draw_bar(done, figures);
        else
            fprintf(stderr, "%s: %s\n", bar.task, figures);
        bar.shown = time;
    }
    return interrupted_ms != 0;
}
