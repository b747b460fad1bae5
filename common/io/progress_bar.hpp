#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace babelcall::io {

/// A pipe counts, since it may lead to a pager or to a filter that prints.
bool may_reach_terminal(int descriptor);

/// One line on standard error that shows how far a long read has come. It stays off unless
/// standard error is a terminal on which nothing else is being printed.
class ProgressBar {
public:
    /// `total` is in bytes; 0 if unknown.
    ProgressBar(std::string label, std::uint64_t total);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void update(std::uint64_t done);

    /// Clears the line, so that a message can be printed.
    static void erase();
    /// Call before the first write to a descriptor. If what it gets may reach the terminal, every
    /// bar is erased and stays off.
    static void yield_to(int descriptor);

private:
    void draw(std::uint64_t done) const;

    std::string label_;
    std::uint64_t total_;
    std::chrono::steady_clock::time_point next_draw_;
    bool enabled_;
};

} // namespace babelcall::io
