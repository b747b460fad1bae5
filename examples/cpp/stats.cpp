// Build:   cmake -S . -B build && cmake --build build
// Record:  babelcall-record build/stats
// Read:    babeltrace2 trace -c sink.calls.tree
#include <babelcall/call.hpp>

#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

struct Series {
    std::string name;
    std::vector<int> values;
};

// Without this, a Series is recorded as `<Series>`.
template <>
struct babelcall::Renderer<Series> {
    static void render(Writer& out, const Series& series)
    {
        out.text("Series(").value(series.name).text(", ").value(series.values).text(")");
    }
};

namespace stats {

double mean(const std::vector<int>& values)
{
    if (values.empty()) {
        throw std::domain_error{"no values"};
    }
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double average(const std::vector<int>& values)
{
    // Records the result, or the exception's type and message.
    const auto body = [&] { return mean(values); };
    return babelcall::trace("average", body, values);
}

void report(const Series& series, const char* unit)
{
    // Records the qualified name and the arguments.
    BABELCALL_SCOPE(series, babelcall::named("unit", unit));
    try {
        const double result = average(series.values);
        std::cout << series.name << ": " << result << ' ' << unit << '\n';
    } catch (const std::domain_error& error) {
        std::cout << series.name << ": " << error.what() << '\n';
    }
}

} // namespace stats

int main()
{
    stats::report({"get", {12, 30, 18}}, "ms");
    stats::report({"put", {}}, "ms");
}
