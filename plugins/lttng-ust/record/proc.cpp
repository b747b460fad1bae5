#include "proc.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

namespace babelcall::record::proc {
namespace {

namespace fs = std::filesystem;

/// Empty unless /proc counts pids as the recorder does.
fs::path folder_of(pid_t pid)
{
    static const bool is_ours = [] {
        std::error_code error;
        return fs::read_symlink("/proc/self", error) == std::to_string(::getpid());
    }();
    return pid == ::getpid() ? "/proc/self" : is_ours ? fmt::format("/proc/{}", pid) : "/proc/none";
}

std::string read_all(const fs::path& path)
{
    std::ostringstream text;
    text << std::ifstream{path}.rdbuf();
    return text.str();
}

template <typename Word>
std::vector<Word> words_in(const std::string& text)
{
    std::istringstream stream{text};
    return {std::istream_iterator<Word>{stream}, {}};
}

/// From the third on. The second is the name, which may hold anything.
std::vector<std::string> stat_fields(pid_t pid)
{
    const std::string stat = read_all(folder_of(pid) / "stat");
    return words_in<std::string>(stat.substr(stat.rfind(')') + 1));
}

bool is_zombie(const std::vector<std::string>& fields)
{
    // The main thread of a process that runs on is a zombie too.
    constexpr std::size_t thread_count = 20 - 3;
    return fields.size() > thread_count && fields[0] == "Z" && fields[thread_count] == "1";
}

} // namespace

bool lists_children()
{
    static const bool lists =
        ::access(fmt::format("/proc/self/task/{}/children", ::getpid()).c_str(), R_OK) == 0;
    return lists;
}

std::vector<long> status_numbers(pid_t pid, std::string_view label)
{
    const std::string status = read_all(folder_of(pid) / "status");
    const std::size_t start = status.find(fmt::format("\n{}:", label));
    return start == std::string::npos ? std::vector<long>{}
                                      : words_in<long>(status.substr(start + label.size() + 2));
}

std::string name_of(pid_t pid)
{
    const std::string line = read_all(folder_of(pid) / "comm");
    return line.substr(0, line.size() - 1);
}

bool runs_program(pid_t pid)
{
    constexpr std::size_t virtual_size = 23 - 3;
    const auto fields = stat_fields(pid);
    return fields.size() > virtual_size && fields[virtual_size] != "0";
}

std::optional<int> wait_status_of_zombie(pid_t pid)
{
    constexpr std::size_t exit_code = 52 - 3;
    const auto fields = stat_fields(pid);
    // Linux shows 0 for the status of a process that is not ours to inspect, and refuses its `io`.
    return fields.size() > exit_code && is_zombie(fields) &&
                   (fields[exit_code] != "0" || !read_all(folder_of(pid) / "io").empty())
               ? std::optional{std::stoi(fields[exit_code])}
               : std::nullopt;
}

std::map<pid_t, std::uint64_t> processor_waits(pid_t pid)
{
    std::map<pid_t, std::uint64_t> waits;
    std::error_code error;
    for (fs::directory_iterator thread{folder_of(pid) / "task", error};
         thread != fs::directory_iterator{}; thread.increment(error)) {
        const auto fields = words_in<std::uint64_t>(read_all(thread->path() / "schedstat"));
        // A kernel that keeps no such figures shows zeros, and counts no turns.
        if (fields.size() >= 3 && fields[2] > 0) {
            waits[std::stoi(thread->path().filename())] = fields[1];
        }
    }
    return waits;
}

std::vector<pid_t> descendants(std::span<const pid_t> excluded)
{
    std::vector<pid_t> found{::getpid()};
    for (std::size_t i = 0; i < found.size() && lists_children(); ++i) {
        std::error_code error;
        for (fs::directory_iterator thread{folder_of(found[i]) / "task", error};
             thread != fs::directory_iterator{}; thread.increment(error)) {
            for (const pid_t child : words_in<pid_t>(read_all(thread->path() / "children"))) {
                if (std::ranges::find(excluded, child) == excluded.end() &&
                    !is_zombie(stat_fields(child))) {
                    found.push_back(child);
                }
            }
        }
    }
    found.erase(found.begin());
    return found;
}

} // namespace babelcall::record::proc
