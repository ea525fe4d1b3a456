// An entry is assigned twice.
#include "scenario.h"

#include <map>
#include <string>

struct Session {
    char state[200];
};
static std::map<std::string, Session *> sessions;

static NOINLINE void log_in(const char *user)
{
    sessions[user] = new Session(); // <- overwritten
    NO_TAIL();
}

int main()
{
    log_in("ann"), log_in("bob"), log_in("ann");
    for (auto &entry : sessions)
        delete entry.second;
    return finish();
}
