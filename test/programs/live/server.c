/* A server with a fault that is no leak: its cache only grows. It answers each line on a Unix
 * socket with the line's checksum. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BUCKETS = 64 };

struct entry {
    struct entry *next;
    char key[56];
};

struct entry **cache;

static __attribute__((noinline)) void remember(const char *key, unsigned sum)
{
    struct entry *entry = calloc(1, sizeof *entry);
    snprintf(entry->key, sizeof entry->key, "%s", key);
    entry->next = cache[sum % BUCKETS];
    cache[sum % BUCKETS] = entry;
}

static __attribute__((noinline)) void serve(int client)
{
    char key[56] = "";
    unsigned sum = 0;
    if (read(client, key, sizeof key - 1) <= 0)
        return;
    for (const char *at = key; *at; at++)
        sum = sum * 31 + (unsigned char)*at;
    remember(key, sum);
    dprintf(client, "%u\n", sum);
}

int main(int argc, char **argv)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", argv[argc - 1]);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    cache = calloc(BUCKETS, sizeof(struct entry *));
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 16))
        return 1;
    printf("%d\n", getpid());
    fflush(stdout);
    for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client))
        serve(client);
    return 1;
}
