// Functions that are marked, in a program that is instrumented too.
#include <babelcall/call.h>
#include <babelcall/call.hpp>

#include <string>

extern "C" int factorial(int number)
{
    BABELCALL_ENTER("%d", number);
    const int result = number < 2 ? 1 : number * factorial(number - 1);
    BABELCALL_RESULT("%d", result);
    return result;
}

template <typename T>
struct Box {
    void put(const std::string& text) { BABELCALL_SCOPE(text); }
    void put(int number) { put(std::to_string(number)); }
};

struct Db {
    [[gnu::no_instrument_function]] static void get(int key) { BABELCALL_SCOPE(key); }
};

struct Cache {
    static void get(int key) { Db::get(key); }
};

extern "C" void sometimes(bool is_marked)
{
    if (is_marked) {
        BABELCALL_ENTER();
    }
}

int main()
{
    factorial(3);
    Cache::get(1);
    Box<long>{}.put(7);
    for (const bool is_marked : {false, true, true, false}) {
        sometimes(is_marked);
    }
}
