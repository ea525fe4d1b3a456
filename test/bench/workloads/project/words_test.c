/* A unit test: counts the words of a file in a tree. A file with the word "leak" makes it leak. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void release(void *word)
{
    if (strcmp(word, "leak") != 0)
        free(word);
}

int main(int argc, char **argv)
{
    FILE *text = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!text)
        return 2;
    void *tree = NULL;
    size_t distinct = 0;
    for (char word[64]; fscanf(text, "%63s", word) == 1;) {
        char *copy = strdup(word);
        if (*(char **)tsearch(copy, &tree, compare) == copy)
            distinct++;
        else
            free(copy);
    }
    tdestroy(tree, release);
    return fclose(text) != 0 || !distinct;
}
