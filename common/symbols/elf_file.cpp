#include "symbols/elf_file.hpp"

#include <algorithm>
#include <limits>

#include <absl/strings/escaping.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <zlib.h>

#include "io/descriptor.hpp"

namespace babelcall::symbols {
namespace {

int rank_of(const GElf_Sym& symbol)
{
    const int binding = GELF_ST_BIND(symbol.st_info);
    return binding == STB_LOCAL ? 1 : binding == STB_WEAK ? 2 : 3;
}

/// Calls `visit(symbol, name)` for each symbol of the tables of one type.
template <typename Visit>
void for_each_symbol(Elf* elf, GElf_Word table_type, Visit&& visit)
{
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != table_type) {
            continue;
        }
        Elf_Data* const table = elf_getdata(section, nullptr);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(table, index, &symbol); ++index) {
            if (const char* const name = elf_strptr(elf, header.sh_link, symbol.st_name)) {
                visit(symbol, std::string_view{name});
            }
        }
    }
}

} // namespace

ElfFile::ElfFile(Elf* elf) : elf_{elf, &elf_end} {}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path)
{
    // The path comes from a trace, and opening a FIFO or a device could block or act.
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) {
        return {};
    }
    const io::Descriptor descriptor{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    elf_version(EV_CURRENT);
    ElfFile file{elf_begin(descriptor.get(), ELF_C_READ_MMAP, nullptr)};
    if (elf_kind(file.raw()) != ELF_K_ELF || elf_cntl(file.raw(), ELF_C_FDREAD) != 0) {
        return {};
    }
    return file;
}

std::string ElfFile::build_id() const
{
    const void* bytes = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(raw(), &bytes);
    return size <= 0 ? ""
                     : absl::BytesToHexString(
                           {static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
}

std::optional<ElfFile::DebugLink> ElfFile::debug_link() const
{
    GElf_Word checksum = 0;
    const char* const name = dwelf_elf_gnu_debuglink(raw(), &checksum);
    return name ? std::optional{DebugLink{name, checksum}} : std::nullopt;
}

std::uint32_t ElfFile::checksum() const
{
    std::size_t size = 0;
    const char* const bytes = elf_rawfile(raw(), &size);
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size));
}

ElfFile::Extent ElfFile::extent() const
{
    std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t end = 0;
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(raw(), index, &segment); ++index) {
        if (segment.p_type == PT_LOAD) {
            start = std::min(start, segment.p_vaddr);
            end = std::max(end, segment.p_vaddr + segment.p_memsz);
        }
    }
    return start < end ? Extent{start, end - start} : Extent{};
}

void ElfFile::add_functions(Symbols& symbols) const
{
    std::string_view file;
    const auto add = [&](const GElf_Sym& symbol, std::string_view name) {
        const int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FILE) {
            file = name;
        }
        // An undefined symbol has a value where a program that is not PIE takes the address of a
        // library's function. The library then reports that address too.
        if (name.empty() || type != STT_FUNC || symbol.st_value == 0) {
            return;
        }
        const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        Symbol& known = symbols[symbol.st_value];
        if (rank_of(symbol) > known.rank) {
            known = {name, is_local ? file : "", rank_of(symbol)};
        }
    };
    for_each_symbol(raw(), SHT_DYNSYM, add);
    for_each_symbol(raw(), SHT_SYMTAB, add);
}

bool ElfFile::needs(std::string_view symbol) const
{
    bool is_found = false;
    for_each_symbol(raw(), SHT_DYNSYM,
                    [&](const GElf_Sym&, std::string_view name) { is_found |= name == symbol; });
    return is_found;
}

} // namespace babelcall::symbols
