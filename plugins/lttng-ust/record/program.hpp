#pragma once

#include <span>

#include "drain/program_reader.hpp"
#include "listener.hpp"
#include "symbol_files.hpp"

namespace babelcall::record {

/// A mapping of a program's shared memory.
class MappedMemory {
public:
    /// Throws unless it is a memory file that cannot shrink, which would crash its reader.
    explicit MappedMemory(io::Descriptor file);
    MappedMemory(const MappedMemory&) = delete;
    MappedMemory& operator=(const MappedMemory&) = delete;
    ~MappedMemory();

    std::span<std::byte> bytes() const { return bytes_; }
    /// Whether every process that had it has ended, or runs another program.
    bool is_deserted() const;
    /// Gives back the pages of the chunks, which a program that runs on will not use again.
    void discard_chunks() const;

private:
    io::Descriptor file_;
    std::span<std::byte> bytes_;
};

struct Program;

class ProcessIdentifier {
public:
    /// Returns the pid under which a program's process is recorded.
    virtual std::uint32_t identify(Program& program, std::uint32_t number,
                                   std::int32_t own_pid) = 0;

protected:
    ~ProcessIdentifier() = default;
};

/// One exec of one program, with the children that it forks.
struct Program {
    Program(Greeting& greeting, Journal& journal, Limits& limits, SymbolFiles& files,
            ProcessIdentifier& identifier)
        : pid{greeting.pid}, memory{std::move(greeting.memory)}, symbols{files, greeting.pid,
                                                                         std::move(
                                                                             greeting.program)},
          reader{memory.bytes(), journal, limits, symbols,
                 [this, &identifier](std::uint32_t number, std::int32_t own_pid) {
                     return identifier.identify(*this, number, own_pid);
                 }}
    {}

    /// Of its first process.
    pid_t pid;
    MappedMemory memory;
    ProgramSymbols symbols;
    ProgramReader reader;
    /// On the monotonic clock, within the round in which it greeted the recorder.
    std::int64_t start_time = 0;
    /// It was so before the latest round ended, so all its records have been read.
    bool is_deserted = false;
};

} // namespace babelcall::record
