/* A model's scores as one page. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/command.h"

/* `report` has its details. */
exit_code write_report(const command_line *line, const ssk_report *report, const char *path);

#endif
