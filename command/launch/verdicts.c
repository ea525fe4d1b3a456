#include "command/launch/verdicts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/base/console.h"
#include "scanner/base/error.h"
#include "scanner/base/map.h"
#include "scanner/base/output.h"
#include "scanner/protocol/run.h"

enum { DECIMAL = 10, STATUS_MASK = 0xff, MOST_NAMES = 8 };

struct line {
    pid_t pid;
    const char *word, *name;
    int status;
};

/* What is known of the process that last had some id. */
struct process {
    pid_t pid;
    const char *watched; /* The program in it that has the runtime, and owes a verdict. */
    const char *awaited; /* The program that it has turned into, if that has not been heard. */
};

struct collector {
    struct ls_verdicts verdicts;
    pid_t first;
    struct ls_arena *arena;
    LS_VECTOR(struct process) processes;
    struct ls_map process_by_id;
};

ls_error ls_verdicts_create(const char *path, int *fd)
{
    *fd = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (*fd < 0)
        return ls_error_from(errno);
    fchmod(*fd, S_IRUSR | S_IWUSR | S_IWGRP | S_IWOTH);
    return NULL;
}

static int open_outer_run(void)
{
    const char *outer = getenv(LS_RUN_VARIABLE);
    const char *colon = outer ? strchr(outer, ':') : NULL;
    return colon ? open(colon + 1, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
}

static bool parse_line(char *text, struct line *line)
{
    text[strcspn(text, "\n")] = '\0';
    line->pid = (pid_t)strtol(text, &text, DECIMAL);
    char *space = *text == ' ' ? strchr(++text, ' ') : NULL;
    if (!space || line->pid <= 0)
        return false;
    *space = '\0';
    line->word = text;
    line->status = (int)(strtol(space + 1, &text, DECIMAL) & STATUS_MASK);
    line->name = text + (*text == ' ');
    return true;
}

static void add_descendant(struct collector *collector, pid_t pid, const char *name,
                           enum ls_fate fate)
{
    if (pid != collector->first && fate != LS_FATE_FINE)
        LS_PUSH(collector->arena, &collector->verdicts.descendants,
                (struct ls_descendant){pid, name, fate});
}

static void count_verdict(struct collector *collector, struct line line)
{
    struct ls_verdicts *verdicts = &collector->verdicts;
    bool incomplete = !strcmp(line.word, LS_VERDICT_INCOMPLETE);
    enum ls_fate fate = !strcmp(line.word, LS_VERDICT_LEAKS) ? LS_FATE_LEAKED : LS_FATE_FINE;
    add_descendant(collector, line.pid, line.name, incomplete ? LS_FATE_INCOMPLETE : fate);
    if (line.pid == collector->first) {
        verdicts->first_answered = true;
        verdicts->first_status = line.status;
    }
    if (line.status && (incomplete || !verdicts->status))
        verdicts->status = line.status;
}

static void count_line(struct collector *collector, struct line line)
{
    line.name = ls_arena_text(collector->arena, line.name, strlen(line.name));
    uint32_t known = ls_map_get(&collector->process_by_id, (uint64_t)line.pid);
    struct process process = {.pid = line.pid};
    bool is_known = known < collector->processes.count;
    if (is_known)
        process = collector->processes.items[known];

    if (!strcmp(line.word, LS_EVENT_STARTED)) {
        process = (struct process){line.pid, .watched = line.name};
    } else if (!strcmp(line.word, LS_EVENT_EXEC)) {
        process.awaited = line.name;
    } else if (!strcmp(line.word, LS_EVENT_EXEC_FAILED)) {
        process.awaited = NULL;
    } else if (!strcmp(line.word, LS_EVENT_SPAWNED)) {
        process.awaited = is_known ? process.awaited : line.name;
    } else {
        process = (struct process){.pid = line.pid};
        count_verdict(collector, line);
    }

    if (is_known)
        collector->processes.items[known] = process;
    else if (LS_PUSH(collector->arena, &collector->processes, process))
        ls_map_put(&collector->process_by_id, collector->arena, (uint64_t)line.pid,
                   (uint32_t)collector->processes.count - 1);
}

static void add_unanswered(struct collector *collector)
{
    LS_FOR_EACH (process, &collector->processes) {
        if (!process->awaited && !process->watched)
            continue;
        enum ls_fate fate = process->awaited ? LS_FATE_NO_RUNTIME : LS_FATE_NO_EXIT;
        if (kill(process->pid, 0) == 0 || errno == EPERM)
            fate = LS_FATE_RUNNING;
        add_descendant(collector, process->pid,
                       process->awaited ? process->awaited : process->watched, fate);
    }
}

struct ls_verdicts ls_verdicts_collect(int fd, pid_t first, struct ls_arena *arena)
{
    struct collector collector = {.first = first, .arena = arena};
    FILE *file = fdopen(fd, "r");
    if (!file) {
        close(fd);
        return collector.verdicts;
    }
    int outer = open_outer_run();
    for (char text[LS_LONGEST_RUN_LINE]; fgets(text, sizeof text, file);) {
        if (outer >= 0)
            ls_write_all(outer, text, strlen(text));
        struct line line;
        if (parse_line(text, &line))
            count_line(&collector, line);
    }
    if (outer >= 0)
        close(outer);
    (void)fclose(file);
    add_unanswered(&collector);
    return collector.verdicts;
}

static void say_fate(const struct ls_verdicts *verdicts, enum ls_fate fate, const char *what)
{
    char names[MOST_NAMES * LS_LONGEST_RUN_LINE];
    size_t count = 0, length = 0;
    LS_FOR_EACH (descendant, &verdicts->descendants)
        if (descendant->fate == fate && count++ < MOST_NAMES)
            length += ls_format(names + length, sizeof names - length, "%s%s (%d)",
                                length ? ", " : "", descendant->name, (int)descendant->pid);
    if (count)
        ls_say("%zu descendant process(es) %s: %s%s", count, what, names,
               count > MOST_NAMES ? ", ..." : "");
}

void ls_verdicts_say(const struct ls_verdicts *verdicts)
{
    say_fate(verdicts, LS_FATE_RUNNING, "outlived the program, and do not count");
    say_fate(verdicts, LS_FATE_NO_RUNTIME,
             "went unchecked, being static, set-uid, sanitized or without LD_PRELOAD");
    say_fate(verdicts, LS_FATE_NO_EXIT, "went unchecked, ended by a signal or a raw exit");
    say_fate(verdicts, LS_FATE_LEAKED, "leaked");
    say_fate(verdicts, LS_FATE_INCOMPLETE, "could not be checked in full");
}
