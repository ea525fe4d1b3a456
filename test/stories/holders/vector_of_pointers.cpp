// The vector grows, and its destructor frees only the array.
#include "scenario.h"

#include <vector>

struct Shape {
    double corners[8];
};
struct Scene {
    std::vector<Shape *> shapes;
};

static NOINLINE void populate(Scene *scene)
{
    for (int i = 0; i < 100; i++)
        scene->shapes.push_back(new Shape());
}

static NOINLINE void close_scene(Scene *scene)
{
    delete scene; // <- holder freed
    NO_TAIL();
}

int main()
{
    Scene *scene = new Scene;
    populate(scene);
    close_scene(scene);
    return finish();
}
