// The table is rehashed many times before an entry is erased.
#include "scenario.h"

#include <unordered_map>

struct Texture {
    char pixels[500];
};
static std::unordered_map<int, Texture *> textures;

static NOINLINE void evict(int id)
{
    textures.erase(id); // <- holder freed
    NO_TAIL();
}

int main()
{
    for (int id = 0; id < 1000; id++)
        textures.emplace(id, new Texture());
    evict(3);
    for (auto &entry : textures)
        delete entry.second;
    return finish();
}
