/* A plugin for qemu-aarch64 7 that counts how often each block of instructions runs. At exit it writes the
 * file ARGUMENT.PID, from `out=ARGUMENT`: the process's mappings, an empty line, and then a line a block with
 * its count, its address and its instructions in hexadecimal. Counts are exact on one thread. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Debian ships no header for the plugin interface. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(uint64_t, void *), void *user);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *tb, int operation, void *to,
                                              uint64_t amount);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *insn);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
enum { INLINE_ADD };
int qemu_plugin_version = 1;

typedef struct block {
    struct block *next;
    uint64_t count, address;
    size_t length;
    uint32_t words[];
} block;

static block *blocks;
static char prefix[4096];

/* The emulator translates one block at a time. */
static void translated(uint64_t id, struct qemu_plugin_tb *tb) {
    (void)id;
    size_t length = qemu_plugin_tb_n_insns(tb);
    block *added = malloc(sizeof *added + length * sizeof(uint32_t));
    if (!added)
        abort();
    *added = (block){blocks, 0, qemu_plugin_tb_vaddr(tb), length};
    for (size_t i = 0; i < length; i++)
        memcpy(&added->words[i], qemu_plugin_insn_data(qemu_plugin_tb_get_insn(tb, i)), sizeof(uint32_t));
    blocks = added;
    qemu_plugin_register_vcpu_tb_exec_inline(tb, INLINE_ADD, &added->count, 1);
}

static void write_counts(uint64_t id, void *user) {
    (void)id;
    (void)user;
    char line[sizeof prefix + 16];
    snprintf(line, sizeof line, "%s.%d", prefix, (int)getpid());
    FILE *out = fopen(line, "w"), *mappings = fopen("/proc/self/maps", "r");
    if (!out || !mappings)
        abort();
    while (fgets(line, sizeof line, mappings))
        fputs(line, out);
    for (const block *b = blocks; b; b = b->next) {
        fprintf(out, "\n%" PRIx64 " %" PRIx64, b->count, b->address);
        for (size_t i = 0; i < b->length; i++)
            fprintf(out, " %08" PRIx32, b->words[i]);
    }
    fclose(mappings);
    fclose(out);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info;
    if (argc != 1 || strncmp(argv[0], "out=", 4) != 0)
        return 1;
    snprintf(prefix, sizeof prefix, "%s", argv[0] + 4);
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_atexit_cb(id, write_counts, NULL);
    return 0;
}
