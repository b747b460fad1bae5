#include "spawn.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "clock.hpp"
#include "io/descriptor.hpp"

namespace babelcall::record {
namespace {

auto is_entry_of(std::string_view name)
{
    return [start = std::string{name} + '='](const std::string& entry) {
        return entry.starts_with(start);
    };
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts)
{
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(),
                           [](const std::string& text) { return const_cast<char*>(text.c_str()); });
    return pointers;
}

} // namespace

Environment::Environment()
{
    for (char** entry = environ; *entry; ++entry) {
        entries_.emplace_back(*entry);
    }
}

std::optional<std::string> Environment::get(std::string_view name) const
{
    const auto found = std::ranges::find_if(entries_, is_entry_of(name));
    return found == entries_.end() ? std::nullopt : std::optional{found->substr(name.size() + 1)};
}

void Environment::set(std::string_view name, std::string_view value)
{
    unset(name);
    entries_.push_back(fmt::format("{}={}", name, value));
}

void Environment::unset(std::string_view name)
{
    std::erase_if(entries_, is_entry_of(name));
}

std::optional<std::string> find_program(const std::string& name)
{
    const char* const path = std::getenv("PATH");
    const bool has_folder = name.find('/') != std::string::npos;
    const std::vector<std::string> folders =
        absl::StrSplit(has_folder ? "" : (path ? path : "/bin:/usr/bin"), ':');
    for (const std::filesystem::path folder : folders) {
        std::error_code error;
        if (const std::string file = folder / name;
            std::filesystem::is_regular_file(file, error) && ::access(file.c_str(), X_OK) == 0) {
            return file;
        }
    }
    return {};
}

pid_t spawn(const std::vector<std::string>& words, const Environment& environment,
            const std::function<void()>& prepare)
{
    const std::vector<char*> arguments = pointers_to(words);
    const std::vector<char*> variables = pointers_to(environment.entries());
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        base::throw_system_error("run", words[0]);
    }
    const io::Descriptor errors{ends[0]};
    io::Descriptor childs_end{ends[1]};
    const pid_t child = ::fork();
    if (child == 0) {
        prepare();
        ::execvpe(arguments[0], arguments.data(), variables.data());
        const int cause = errno;
        [[maybe_unused]] const ssize_t size = ::write(childs_end.get(), &cause, sizeof cause);
        ::_exit(EXIT_FAILURE);
    }
    int cause = errno;
    childs_end = {};
    if (child > 0 && ::read(errors.get(), &cause, sizeof cause) <= 0) {
        return child;
    }
    if (child > 0) {
        ::waitpid(child, nullptr, 0);
    }
    errno = cause;
    base::throw_system_error("run", words[0]);
}

std::optional<int> await_child(pid_t child, std::int64_t patience_ns)
{
    constexpr useconds_t nap_us = 1000;
    const std::int64_t deadline = read_monotonic_clock() + patience_ns;
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) == 0) {
        if (read_monotonic_clock() > deadline) {
            ::kill(child, SIGKILL);
            return {};
        }
        ::usleep(nap_us);
    }
    return status;
}

int exit_status_of(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

} // namespace babelcall::record
