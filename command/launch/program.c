#include "command/launch/program.h"
#include "scanner/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_LINE = 256, MOST_INTERPRETERS = 5 };

static ls_error check_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return ls_error_from(errno);
    if (S_ISDIR(status.st_mode))
        return ls_error_from(EISDIR);
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0 ? NULL : ls_error_from(EACCES);
}

static ls_error search(const char *name, struct ls_arena *arena, const char **path)
{
    *path = name;
    if (strchr(name, '/'))
        return check_executable(name);
    const char *folder = getenv("PATH");
    ls_error error = ls_error_from(ENOENT);
    for (folder = folder ? folder : "/usr/local/bin:/usr/bin:/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        *path = ls_arena_format(arena, "%.*s%s/%s", length, folder, length ? "" : ".", name);
        ls_error found = check_executable(*path);
        if (!found)
            return NULL;
        if (ls_error_number(found) == EACCES && access(*path, F_OK) == 0)
            error = found;
        folder += length;
        if (!*folder)
            return error;
    }
}

/* Gives the number of bytes read, which a zero byte follows. */
static size_t read_start(const char *path, char start[FIRST_LINE + 1])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = fd < 0 ? 0 : read(fd, start, FIRST_LINE);
    if (fd >= 0)
        close(fd);
    size_t size = got > 0 ? (size_t)got : 0;
    start[size] = '\0';
    return size;
}

static const char *interpreter_of(const char *path, struct ls_arena *arena)
{
    char start[FIRST_LINE + 1];
    if (read_start(path, start) < 2 || start[0] != '#' || start[1] != '!')
        return NULL;
    const char *name = start + 2 + strspn(start + 2, " \t");
    return ls_arena_text(arena, name, strcspn(name, " \t\n"));
}

static struct ls_obstacle find_obstacle(const char *program, struct ls_arena *arena)
{
    const char *path = program;
    for (int level = 0; level < MOST_INTERPRETERS; level++) {
        const char *interpreter = interpreter_of(path, arena);
        if (!interpreter)
            break;
        path = interpreter;
    }
    struct ls_obstacle obstacle = ls_executable_obstacle(path);
    if (obstacle.reason && path == program)
        obstacle.reason = ls_arena_format(arena, "it %s", obstacle.reason);
    else if (obstacle.reason)
        obstacle.reason = ls_arena_format(arena, "its interpreter %s %s", path, obstacle.reason);
    return obstacle;
}

ls_error ls_program_find(struct ls_program *program, struct ls_words words, struct ls_arena *arena)
{
    ls_error error = search(words.items[0], arena, &program->path);
    if (error)
        return error;
    program->obstacle = find_obstacle(program->path, arena);
    program->words = LS_NEW(arena, const char *, words.count + 2);
    if (!program->words)
        return ls_error_from(ENOMEM);
    program->words[0] = "sh";
    memcpy(program->words + 1, words.items, words.count * sizeof *words.items);
    return NULL;
}

static bool is_text(const char *path)
{
    char start[FIRST_LINE + 1];
    size_t size = read_start(path, start);
    size_t line = strcspn(start, "\n");
    return line == size || start[line] == '\n';
}

ls_error ls_program_execute(const struct ls_program *program)
{
    execv(program->path, (char *const *)program->words + 1);
    int error = errno;
    if (error == ENOEXEC && is_text(program->path)) {
        program->words[1] = program->path;
        execv("/bin/sh", (char *const *)program->words);
    }
    return ls_error_from(error);
}
