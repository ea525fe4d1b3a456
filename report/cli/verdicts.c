#include "report/cli/verdicts.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/run_protocol.h"
#include "scanner/base/output.h"

enum { LONGEST_LINE = 128, DECIMAL = 10, STATUS_MASK = 0xff };

int ls_verdicts_create(const char *path)
{
    int fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        fchmod(fd, S_IRUSR | S_IWUSR | S_IWGRP | S_IWOTH);
    return fd;
}

static int open_outer_run(void)
{
    const char *outer = getenv(LS_RUN_VARIABLE);
    const char *colon = outer ? strchr(outer, ':') : NULL;
    return colon ? open(colon + 1, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
}

static void count_line(struct ls_verdicts *verdicts, char *line, pid_t first)
{
    char *verdict;
    long pid = strtol(line, &verdict, DECIMAL);
    char *space = *verdict == ' ' ? strchr(++verdict, ' ') : NULL;
    if (!space)
        return;
    *space = '\0';
    int status = (int)(strtol(space + 1, NULL, DECIMAL) & STATUS_MASK);
    bool incomplete = !strcmp(verdict, LS_VERDICT_INCOMPLETE);

    if (pid == first) {
        verdicts->first_answered = true;
        verdicts->first_status = status;
    } else {
        verdicts->incomplete_descendants += incomplete;
        verdicts->leaking_descendants += !strcmp(verdict, LS_VERDICT_LEAKS);
    }
    if (status && (incomplete || !verdicts->status))
        verdicts->status = status;
}

struct ls_verdicts ls_verdicts_collect(int fd, pid_t first)
{
    struct ls_verdicts verdicts = {0};
    FILE *file = fdopen(fd, "r");
    if (!file) {
        close(fd);
        return verdicts;
    }
    int outer = open_outer_run();
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, file);) {
        if (outer >= 0)
            ls_write_all(outer, line, strlen(line));
        count_line(&verdicts, line, first);
    }
    if (outer >= 0)
        close(outer);
    (void)fclose(file);
    return verdicts;
}
