// Functions that a C compiler has built with <babelcall/call.h>.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

int add(int a, int b);
double half(double number);
/// Gives a result only for a positive number, and makes another call after giving it.
int checked(int number);
/// Marks each failed attempt, and gives the number of the first that succeeds.
int retry(int failures, int attempts);
int exchange_errno(int replacement);
int count_evaluations(void);
/// Leaves an inner call by longjmp(), then returns.
void jump_out(void);

#ifdef __cplusplus
}
#endif
