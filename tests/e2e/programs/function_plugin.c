// A library for function_edges.cpp. Built twice, with -DNAME=a and b, it has the same addresses.
#define JOIN(left, right) left##right
#define NAMED(name, suffix) JOIN(name, suffix)

__attribute__((constructor)) static void NAMED(NAME, _opens)(void) {}
__attribute__((destructor)) static void NAMED(NAME, _closes)(void) {}

static int NAMED(NAME, _works)(int number)
{
    return number + 1;
}

int plug_run(int number)
{
    return NAMED(NAME, _works)(number);
}
