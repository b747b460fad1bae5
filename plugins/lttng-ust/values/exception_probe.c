// Lets babelcall::trace() see an exception without catching it. Catching would unwind the stack,
// and an exception that the program does not handle must abort where it was thrown.
//
// The C++ runtime asks the type_info of each catch clause whether it matches. This file is the
// type_info of babelcall::detail::ExceptionProbe, which notes what it is asked about, and says no.
// libstdc++ and libc++abi lay out that question alike.
#include <babelcall/detail/abi.h>

#include <stdbool.h>

struct TypeInfo;

struct TypeInfoMethods {
    void (*destructors[2])(void);
    bool (*is_pointer)(const struct TypeInfo*);
    bool (*is_function)(const struct TypeInfo*);
    bool (*catches)(const struct TypeInfo* self, const struct TypeInfo* thrown, void** object,
                    unsigned outer);
};

struct TypeInfo {
    const struct TypeInfoMethods* methods;
    const char* name;
};

static _Thread_local struct BabelcallThrown latest;

static bool say_no(const struct TypeInfo* self)
{
    (void)self;
    return false;
}

static bool note_exception(const struct TypeInfo* self, const struct TypeInfo* thrown,
                           void** object, unsigned outer)
{
    (void)self, (void)outer;
    latest = (struct BabelcallThrown){thrown, *object};
    return false;
}

static const struct TypeInfoMethods probe_methods = {{NULL}, say_no, say_no, note_exception};

__attribute__((visibility("default"), used))
const struct TypeInfo _ZTIN9babelcall6detail14ExceptionProbeE = {
    &probe_methods, "N9babelcall6detail14ExceptionProbeE"};

struct BabelcallThrown babelcall_take_thrown(void)
{
    const struct BabelcallThrown thrown = latest;
    latest = (struct BabelcallThrown){NULL, NULL};
    return thrown;
}

bool babelcall_catch_as(struct BabelcallThrown* thrown, const void* type)
{
    const struct TypeInfo* wanted = type;
    void* object = thrown->object;
    if (!wanted->methods->catches(wanted, thrown->type, &object, 1)) {
        return false;
    }
    thrown->object = object;
    return true;
}
