#include "drain/waits.hpp"

#include <cstring>

#include <fmt/format.h>
#include <netdb.h>
#include <sys/un.h>

#include "base/time.hpp"
#include "drain/shared_reads.hpp"
#include "model/calls.hpp"
#include "text/clean.hpp"
#include "text/units.hpp"

namespace babelcall::record {
namespace {

std::string name_of_socket(std::string_view bytes)
{
    sockaddr_storage address{};
    const std::size_t size = bytes.copy(reinterpret_cast<char*>(&address), sizeof address);
    if (address.ss_family == AF_UNIX && size > offsetof(sockaddr_un, sun_path)) {
        std::string path{bytes.substr(offsetof(sockaddr_un, sun_path))};
        // An abstract name begins with NUL.
        path[0] = path[0] == '\0' ? '@' : path[0];
        return path.substr(0, path.find('\0'));
    }
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if ((address.ss_family != AF_INET && address.ss_family != AF_INET6) ||
        ::getnameinfo(reinterpret_cast<sockaddr*>(&address), static_cast<socklen_t>(size), host,
                      sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return "socket";
    }
    return address.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host, port)
                                         : fmt::format("{}:{}", host, port);
}

} // namespace

WaitText describe_wait(const LongRecord& record, std::string_view rest, SiteTable& sites,
                       const std::function<std::string(std::int64_t)>& name_of_thread)
{
    SharedWait wait{};
    rest.copy(reinterpret_cast<char*>(&wait) + sizeof record.numbers,
              sizeof wait - sizeof record.numbers);
    const std::uint64_t subject = record.numbers[2];
    const auto [first, second] = wait.numbers;
    const std::string_view detail = bytes_of(wait.detail).substr(0, wait.detail_size);
    WaitText described{
        {text::clean(copy_shared_text(wait.function)),
         std::string{subject == WAIT_FOR_LOCK ? model::lock_file : model::wait_file}}};
    described.tail_caller = wait.tail_caller;
    if (subject == WAIT_FOR_FILE || subject == WAIT_FOR_SOCKET) {
        const std::string name =
            subject == WAIT_FOR_FILE ? std::string{detail} : name_of_socket(detail);
        described.args = detail.empty() ? std::to_string(first)
                                        : fmt::format("{}<{}>", first, text::clean(name));
        described.args += second >= 0 ? fmt::format(", {}", second) : "";
    } else if (subject == WAIT_FOR_TIME && first >= 0 && first < INT32_MAX && second >= 0) {
        described.args =
            text::human_duration(static_cast<std::uint64_t>(first * base::ns_per_second) +
                                 static_cast<std::uint64_t>(second));
    } else if (subject == WAIT_FOR_NUMBER) {
        described.args = std::to_string(first);
    } else if (subject == WAIT_FOR_THREAD && first > 0) {
        described.args = name_of_thread(first);
    } else if (subject == WAIT_FOR_VARIABLE || subject == WAIT_FOR_LOCK) {
        described.args = sites.name_of_variable(static_cast<std::uint64_t>(first));
        described.kwargs =
            second > 0 ? std::string{model::held_by_key} + name_of_thread(second) : "";
        for (const std::uint64_t lock :
             std::span{wait.detail}.first(detail.size() / sizeof(std::uint64_t))) {
            described.kwargs.append(described.kwargs.empty() ? "" : ", ")
                .append(model::holding_key) += sites.name_of_variable(lock);
        }
    }
    return described;
}

std::string result_of_wait(const LongRecord& record)
{
    const auto result = static_cast<std::int64_t>(record.numbers[1]);
    const auto error = static_cast<int>(record.numbers[2]);
    const char* const name = error != 0 ? ::strerrorname_np(error) : nullptr;
    return !name             ? std::to_string(result)
           : result == error ? name
                             : fmt::format("{} {}", result, name);
}

} // namespace babelcall::record
