// A peak and a leak whose blocks the standard library allocates.
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

using Index = std::map<int, std::string>;

static std::vector<std::string> history;

static void load_rows(std::vector<std::vector<long>> &rows)
{
    for (int i = 0; i < 200; i++) {
        rows.emplace_back(1000, i);
        usleep(100);
    }
}

static void index_names()
{
    auto *index = new Index;
    for (int i = 0; i < 10; i++)
        index->emplace(i, std::string(100, 'x'));
}

static void run_query()
{
    std::vector<std::vector<long>> rows;
    load_rows(rows);
}

int main()
{
    index_names();
    run_query();
    for (int i = 0; i < 100; i++) {
        history.emplace_back(200, 'y');
        usleep(200);
    }
}
