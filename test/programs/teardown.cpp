// Three GoogleTest tests, of which the second leaks.
#include <gtest/gtest.h>
#include <leakscan.h>

class LeakChecked : public testing::Test
{
  protected:
    void TearDown() override
    {
        EXPECT_EQ(leakscan_check_new(), 0);
    }
};

static int *volatile numbers;

// NOLINTBEGIN(cert-err58-cpp): the framework registers its tests in static initialisers.
TEST_F(LeakChecked, Before)
{
    numbers = new int[10];
    delete[] numbers;
}

TEST_F(LeakChecked, Leaks)
{
    numbers = new int[25];
    numbers = nullptr;
}

TEST_F(LeakChecked, After)
{
    numbers = new int[10];
}
// NOLINTEND(cert-err58-cpp)
