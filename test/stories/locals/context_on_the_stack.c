// The holder is a structure in an outer frame, and the loss is far below that.
#include "scenario.h"

struct parser {
    long line;
    void *volatile token;
};

static NOINLINE void next_token(struct parser *parser)
{
    parser->token = NULL; // <- overwritten
    NO_TAIL();
}

static NOINLINE void parse(struct parser *parser)
{
    put(&parser->token, 60);
    for (int i = 0; i < 3000; i++)
        free(block(16));
    next_token(parser);
    NO_TAIL();
}

int main(void)
{
    struct parser parser = {0};
    parse(&parser);
    free(parser.token);
    return finish();
}
