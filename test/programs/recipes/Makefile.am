check_PROGRAMS = greet_test
greet_test_SOURCES = greet_test.c greet.c
LOG_COMPILER = ./greet_test
TESTS = somebody nobody
$(TESTS):
	touch $@
