project('greet', 'c')
program = executable('greet_test', 'greet_test.c', 'greet.c')
test('somebody', program, args: 'somebody')
test('nobody', program, args: 'nobody')
