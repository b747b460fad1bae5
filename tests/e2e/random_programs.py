"""Writes random C++ programs that call, throw, jump, start threads and switch fibers. Each prints
the stack of every call, and the calls that each exception leaves, from a list of its own."""

import random

PRELUDE = """
#include <babelcall/call.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#define UNSEEN __attribute__((no_instrument_function, noinline)) static

struct Fiber { ucontext_t own, resumer; bool has_ended; };
struct Frame {
    const char* name;
    const Frame* caller;
    const Frame* catcher;
    jmp_buf* guard;
    Fiber* fiber;
};
typedef void Function(Frame);

UNSEEN void print_stack(const Frame* frame) {
    char line[1024] = "", outer[1024];
    for (; frame->caller; frame = frame->caller) {
        strcpy(outer, frame->name);
        strcpy(line, strcat(strcat(outer, *line ? ";" : ""), line));
    }
    printf("call %s\\n", line);
}
UNSEEN void print_raised(const Frame* frame) {
    for (const Frame* each = frame; each != frame->catcher; each = each->caller)
        printf("raised %s\\n", each->name);
}
UNSEEN void* start_thread(void* function) {
    Frame root = {};
    ((Function*)function)(Frame{0, &root});
    return 0;
}
UNSEEN void run_thread(Function* function) {
    pthread_t thread;
    pthread_create(&thread, 0, start_thread, (void*)function);
    pthread_join(thread, 0);
}
static thread_local Function* starting_function;
static thread_local Fiber* starting_fiber;
UNSEEN void start_fiber() {
    Frame root = {};
    Fiber* fiber = starting_fiber;
    starting_function(Frame{0, &root, 0, 0, fiber});
    fiber->has_ended = true;
}
UNSEEN void make_fiber(Fiber* fiber, Function* function) {
    getcontext(&fiber->own);
    fiber->own.uc_stack = {malloc(1 << 18), 0, 1 << 18};
    fiber->own.uc_link = &fiber->resumer;
    makecontext(&fiber->own, start_fiber, 0);
    starting_function = function;
    starting_fiber = fiber;
}
#define BELOW(catcher, guard) Frame{0, &self, catcher, guard, self.fiber}
#define AS_IS BELOW(self.catcher, self.guard)
"""

CALL = "{callee}(AS_IS);"
STEPS = [
    CALL,
    CALL,
    "try {{ {callee}(BELOW(&self, self.guard)); }} catch (int) {{ leaf(AS_IS); }}",
    "if (self.catcher && rand() % 2) {{ print_raised(&self); throw 1; }}",
    "if (self.guard && rand() % 2) longjmp(*self.guard, 1);",
    "if (self.fiber) swapcontext(&self.fiber->own, &self.fiber->resumer);",
    "run_thread({callee});",
    "{{ Fiber fiber = {{}}; make_fiber(&fiber, {callee});"
    " while (swapcontext(&fiber.resumer, &fiber.own), !fiber.has_ended) leaf(AS_IS); }}",
]
GUARD = "{{ jmp_buf guard; if (setjmp(guard) == 0) {callee}(BELOW(self.catcher, &guard)); }}"


def function(name, attribute, mark, steps):
    start = f'{mark} self.name = "{name}"; print_stack(&self);'
    body = "\n    ".join([start, *steps])
    return f'extern "C" {attribute} void {name}(Frame self) {{\n    {body}\n}}\n'


def program(seed, count=24):
    chance = random.Random(seed)
    functions = [function("leaf", "", "", [])]
    names = ["leaf"]
    for number in range(count):
        steps = [
            chance.choice([*STEPS, GUARD]).format(callee=chance.choice(names[-8:]))
            for _ in range(4)
        ]
        may_inline = not any("setjmp" in step or "swapcontext" in step for step in steps)
        attributes = ["", "__attribute__((noinline))"]
        attributes += ["inline __attribute__((always_inline))"] * 2 * may_inline
        mark = chance.choice(["", "", "BABELCALL_ENTER();"])
        functions.append(function(f"f{number}", chance.choice(attributes), mark, steps))
        names.append(f"f{number}")
    calls = " ".join(f"start_thread((void*){name});" for name in names[-8:] * 2)
    main = f"__attribute__((no_instrument_function)) int main() {{ {calls} }}\n"
    return PRELUDE + "".join(functions) + main
