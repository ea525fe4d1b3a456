// A getter gives a new reference, which one caller keeps.
// packages: gobject-2.0
#include "scenario.h"

#include <glib-object.h>

static GObject *volatile model;

static NOINLINE GObject *dup_model(void)
{
    return g_object_ref(model);
}
static NOINLINE void refresh(void)
{
    g_object_unref(dup_model());
    NO_TAIL();
}

static NOINLINE void inspect(void)
{
    USE(dup_model()); // <- count raised
}

static NOINLINE void create(void)
{
    model = g_object_new(G_TYPE_OBJECT, NULL);
}
static NOINLINE void dispose(void)
{
    g_object_unref(model), model = NULL;
}

int main(void)
{
    create(), refresh(), inspect(), refresh(), dispose();
    return finish();
}
