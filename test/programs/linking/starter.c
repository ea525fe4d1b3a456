/* starter HOW PROGRAM: starts the program in that way, and prints its status. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only with _GNU_SOURCE. */

static int status_of(const char *how, char **words)
{
    pid_t child;
    if (!strcmp(how, "system"))
        return system(*words); /* NOLINT(cert-env33-c): it is what is tested. */
    if (!strcmp(how, "posix_spawn")) {
        posix_spawn(&child, *words, NULL, NULL, words, environ);
    } else if (fork() == 0) {
        if (!strcmp(how, "execv"))
            execv(*words, words);
        else if (!strcmp(how, "execl"))
            execl(*words, *words, NULL);
        else
            syscall(SYS_execve, *words, words, environ);
        _exit(99);
    }
    int status = -1;
    wait(&status);
    return status;
}

int main(int argc, char **argv)
{
    return argc != 3 || printf("status %d\n", WEXITSTATUS(status_of(argv[1], argv + 2))) < 0;
}
