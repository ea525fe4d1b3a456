// Input for the C++ compiler as a workload: deep and very varied call stacks.
#include <map>
#include <regex>
#include <string>

int matches(const std::map<std::string, std::string> &rows, const std::string &pattern)
{
    const std::regex wanted(pattern);
    int count = 0;
    for (const auto &row : rows)
        count += std::regex_search(row.second, wanted);
    return count;
}
