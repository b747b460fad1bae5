#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>

struct Elf;

namespace babelcall::symbols {

/// A program, a library or a separate debug file, of any word size and byte order. Its views last
/// as long as it does.
class ElfFile {
public:
    struct Symbol {
        std::string_view name;
        /// The source file's base name, which only a local symbol has.
        std::string_view file;
        std::uint64_t size;
    };
    /// An address has several if they are aliases, or if the linker has folded their functions.
    using Symbols = absl::btree_map<std::uint64_t, absl::InlinedVector<Symbol, 1>>;

    struct DebugLink {
        std::string_view name;
        std::uint32_t checksum;
    };

    /// Where the loaded segments lie, before relocation.
    struct Extent {
        std::uint64_t start = 0;
        std::uint64_t size = 0;
    };

    /// Empty unless the path names a regular ELF file that can be read.
    static std::optional<ElfFile> open(const std::filesystem::path& path);

    /// In hexadecimal; empty if it has none.
    std::string build_id() const;
    std::optional<DebugLink> debug_link() const;
    /// What a debug link to this file holds.
    std::uint32_t checksum() const;
    Extent extent() const;
    /// Adds the functions of `.symtab` and `.dynsym`, by address.
    void add_functions(Symbols& symbols) const;
    /// The address of the ifunc to which the stub at this address jumps, if there is such a stub.
    std::optional<std::uint64_t> ifunc_behind(std::uint64_t address) const;
    /// Whether a dynamic symbol has this name.
    bool needs(std::string_view symbol) const;

    Elf* raw() const { return elf_.get(); }

private:
    explicit ElfFile(Elf* elf);

    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

} // namespace babelcall::symbols
