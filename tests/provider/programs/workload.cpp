// Makes calls on several threads and in a child process, and prints, as JSON, what a recording of
// it must hold. It counts for itself, without the provider.
#include <babelcall/call.hpp>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <new>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace shop {

enum Function { Fibonacci, Average, Order, Serve, Spawn, WaitForever, FunctionCount };

constexpr std::array<const char*, FunctionCount> names{
    "fibonacci", "average", "shop::order", "shop::serve", "shop::spawn", "shop::wait_forever"};

/// Lives in memory that the child shares.
struct Tally {
    std::array<std::atomic<int>, FunctionCount> entered;
    std::array<std::atomic<int>, FunctionCount> raised;
    std::atomic<int> threads;
};

Tally* tally = nullptr;

int fibonacci(int n)
{
    ++tally->entered[Fibonacci];
    const auto body = [&] { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); };
    return babelcall::trace("fibonacci", body, n);
}

double average(const std::vector<int>& values)
{
    ++tally->entered[Average];
    const auto body = [&] {
        if (values.empty()) {
            ++tally->raised[Average];
            throw std::domain_error{"no values"};
        }
        return std::accumulate(values.begin(), values.end(), 0.0) /
               static_cast<double>(values.size());
    };
    return babelcall::trace("average", body, values);
}

void order(const std::string& item, const std::vector<int>& prices, bool express)
{
    BABELCALL_SCOPE(item, prices, babelcall::named("express", express));
    ++tally->entered[Order];
    tally->raised[Order] += prices.empty() ? 1 : 0;
    average(prices);
}

void serve(int customer)
{
    BABELCALL_SCOPE(customer);
    ++tally->entered[Serve];
    fibonacci(5);
    order("thé", {12, 30, 18}, true);
    try {
        order("nothing", {}, false);
    } catch (const std::domain_error&) {
        order("cake", {7, 8}, false);
    }
}

/// Returns in both processes.
pid_t spawn()
{
    BABELCALL_SCOPE();
    ++tally->entered[Spawn];
    return fork();
}

void wait_forever(const char* lock, std::latch& waiting)
{
    BABELCALL_SCOPE(lock);
    ++tally->entered[WaitForever];
    waiting.count_down();
    while (true) {
        pause();
    }
}

void print_tally()
{
    int calls = 0;
    int raised = 0;
    std::printf("{\n  \"functions\": {");
    for (int function = 0; function < WaitForever; ++function) {
        calls += tally->entered[function];
        raised += tally->raised[function];
        std::printf("%s\n    \"%s\": {\"calls\": %d, \"raised\": %d}", function == 0 ? "" : ",",
                    names[function], tally->entered[function].load(),
                    tally->raised[function].load());
    }
    std::printf("\n  },\n  \"entries\": %d,\n  \"calls\": %d,\n  \"raised\": %d,\n",
                calls + tally->entered[WaitForever], calls, raised);
    std::printf("  \"threads\": %d,\n  \"in_flight\": [\"%s\"]\n}\n", tally->threads.load(),
                names[WaitForever]);
    std::fflush(stdout);
}

} // namespace shop

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): serve() catches it.
{
    using namespace shop;
    void* shared =
        mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    tally = new (shared) Tally{};

    ++tally->threads;
    serve(0);

    const pid_t child = spawn();
    if (child == 0) {
        ++tally->threads;
        serve(1);
        _exit(0);
    }

    std::vector<std::thread> workers;
    for (int customer = 2; customer < 5; ++customer) {
        ++tally->threads;
        workers.emplace_back(serve, customer);
    }
    for (std::thread& worker : workers) {
        worker.join();
    }
    int status = 1;
    waitpid(child, &status, 0);

    static std::latch waiting{1};
    ++tally->threads;
    std::thread{wait_forever, "stock", std::ref(waiting)}.detach();
    waiting.wait();
    print_tally();

    while (argc > 1 && std::string_view{argv[1]} == "--hang") {
        pause();
    }
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
