/* What `./dev demo` runs: a phone book that forgets one of its two tables. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    struct entry *next;
    char *name;
};

struct table {
    struct entry *first;
};

static struct table *contacts;

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

static void add_entry(struct table *table, const char *name)
{
    struct entry *entry = allocate(sizeof *entry);
    entry->name = strdup(name);
    entry->next = table->first;
    table->first = entry;
}

static struct table *load_table(void)
{
    static const char *const names[] = {"plumber", "dentist", "library"};
    struct table *table = allocate(sizeof *table);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        add_entry(table, names[i]);
    return table;
}

static void reload(void)
{
    contacts = load_table(); /* The leak: nothing frees the old table. */
}

int main(void)
{
    contacts = load_table();
    reload();
    for (const struct entry *entry = contacts->first; entry; entry = entry->next)
        puts(entry->name);
    return 0;
}
