#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace babelcall::record {

/// Entries of the form `NAME=value`.
class Environment {
public:
    /// A copy of the recorder's own.
    Environment();

    std::optional<std::string> get(std::string_view name) const;
    void set(std::string_view name, std::string_view value);
    void unset(std::string_view name);
    const std::vector<std::string>& entries() const { return entries_; }

private:
    std::vector<std::string> entries_;
};

/// The file that a command's name leads to, if that can be run.
std::optional<std::string> find_program(const std::string& name);

/// Starts a program. `prepare` runs in the child before the exec. Throws if the exec fails.
pid_t spawn(const std::vector<std::string>& words, const Environment& environment,
            const std::function<void()>& prepare);

/// Waits for a child, and kills it at the deadline. Returns its wait status, or none if it was
/// late.
std::optional<int> await_child(pid_t child, std::int64_t patience_ns);

/// As a shell gives it.
int exit_status_of(int wait_status);

} // namespace babelcall::record
