// Functions whose names are hard to find. tests/e2e builds it with each compiler and standard.
// Every call's argument is a regular expression for the name that it must be recorded under.
#include <babelcall/call.hpp>

#include <functional>
#include <map>
#include <string>

namespace {

void hidden()
{
    BABELCALL_SCOPE("[{(]anonymous.*[)}]::hidden");
}

} // namespace

namespace outer::inner {

const char* pointer_result(int /*unused*/)
{
    BABELCALL_SCOPE("outer::inner::pointer_result");
    return "";
}

void (*function_result())(int)
{
    BABELCALL_SCOPE("outer::inner::function_result");
    return nullptr;
}

template <typename T>
std::map<T, std::function<void(T)>> generic(const T& /*unused*/)
{
    BABELCALL_SCOPE("outer::inner::generic");
    return {};
}

template <typename Key, typename Value>
struct Table {
    Table() { BABELCALL_SCOPE("outer::inner::Table<.*, .*>::Table"); }
    ~Table() { BABELCALL_SCOPE("outer::inner::Table<.*, .*>::~Table"); }

    static void clear() { BABELCALL_SCOPE("outer::inner::Table<.*, .*>::clear"); }
};

struct Widget {
    void draw() const& noexcept { BABELCALL_SCOPE("outer::inner::Widget::draw"); }

    void operator()(int /*unused*/) const
    {
        BABELCALL_SCOPE("outer::inner::Widget::operator[(][)]");
        struct Local {
            static void run()
            {
                BABELCALL_SCOPE("(outer::inner::Widget::operator.*::)?Local::run");
            }
        };
        Local::run();
        [] { BABELCALL_SCOPE("(auto )?outer::inner::Widget::operator.*(lambda|anonymous).*"); }();
    }

    bool operator<(const Widget& /*other*/) const
    {
        BABELCALL_SCOPE("outer::inner::Widget::operator<");
        return false;
    }

    Widget* operator->()
    {
        BABELCALL_SCOPE("outer::inner::Widget::operator->");
        return this;
    }

    explicit operator bool() const
    {
        BABELCALL_SCOPE("outer::inner::Widget::operator bool");
        return true;
    }
};

} // namespace outer::inner

int main()
{
    using namespace outer::inner;
    BABELCALL_SCOPE("main");
    hidden();
    pointer_result(0);
    function_result();
    generic(1);
    const Table<int, char> table;
    Table<int, char>::clear();
    Widget widget;
    widget->draw();
    widget(1);
    [](auto /*unused*/) { BABELCALL_SCOPE("main.*(lambda|anonymous).*"); }(1);

    const std::map<std::string, std::optional<double>> prices{{"tea", 2.5}};
    const auto body = [&] { return widget && !(widget < Widget{}) ? 0 : 1; };
    return babelcall::trace("last", body, "last", babelcall::named("prices", prices),
                            babelcall::named("widget", widget));
}
