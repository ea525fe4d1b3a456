check_PROGRAMS = words_test
TEST_EXTENSIONS = .txt
TXT_LOG_COMPILER = ./words_test
# The benchmark writes the texts, and gives their names as TESTS.
TESTS =
