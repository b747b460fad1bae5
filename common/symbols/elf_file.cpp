#include "symbols/elf_file.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <absl/strings/escaping.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <zlib.h>

#include "io/descriptor.hpp"

namespace babelcall::symbols {
namespace {

/// Calls `visit(header, data)` for each section of one type.
template <typename Visit>
void for_each_section(Elf* elf, GElf_Word type, Visit&& visit)
{
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
        if (GElf_Shdr header; gelf_getshdr(section, &header) && header.sh_type == type) {
            visit(header, elf_getdata(section, nullptr));
        }
    }
}

/// Calls `visit(symbol, name)` for each symbol of the tables of one type.
template <typename Visit>
void for_each_symbol(Elf* elf, GElf_Word table_type, Visit&& visit)
{
    for_each_section(elf, table_type, [&](const GElf_Shdr& header, Elf_Data* table) {
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(table, index, &symbol); ++index) {
            if (const char* const name = elf_strptr(elf, header.sh_link, symbol.st_name)) {
                visit(symbol, std::string_view{name});
            }
        }
    });
}

/// Where an x86-64 stub finds its target: it is `jmp *offset(%rip)`, perhaps with prefixes.
std::optional<std::uint64_t> slot_of_stub(Elf* elf, std::uint64_t address)
{
    std::string_view code;
    for_each_section(elf, SHT_PROGBITS, [&](const GElf_Shdr& header, const Elf_Data* data) {
        if (data && (header.sh_flags & SHF_EXECINSTR) && address - header.sh_addr < data->d_size) {
            code = {static_cast<const char*>(data->d_buf), data->d_size};
            code.remove_prefix(address - header.sh_addr);
        }
    });
    std::size_t end = code.starts_with("\xf3\x0f\x1e\xfa") ? 4 : 0;
    end += code.substr(end).starts_with('\xf2') ? 1 : 0;
    std::int32_t offset = 0;
    if (!code.substr(end).starts_with("\xff\x25") || code.size() < end + 2 + sizeof offset) {
        return {};
    }
    std::memcpy(&offset, code.data() + end + 2, sizeof offset);
    return address + end + 2 + sizeof offset + static_cast<std::uint64_t>(offset);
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
        if (name.empty() || (type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_value == 0) {
            return;
        }
        const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        symbols[symbol.st_value].push_back({name, is_local ? file : "", symbol.st_size});
    };
    for_each_symbol(raw(), SHT_DYNSYM, add);
    for_each_symbol(raw(), SHT_SYMTAB, add);
}

std::optional<std::uint64_t> ElfFile::ifunc_behind(std::uint64_t address) const
{
    const auto slot = slot_of_stub(raw(), address);
    std::optional<std::uint64_t> ifunc;
    for_each_section(raw(), SHT_RELA, [&](const GElf_Shdr&, Elf_Data* table) {
        GElf_Rela entry;
        for (int index = 0; slot && gelf_getrela(table, index, &entry); ++index) {
            if (entry.r_offset == slot && GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE) {
                ifunc = static_cast<std::uint64_t>(entry.r_addend);
            }
        }
    });
    return ifunc;
}

bool ElfFile::needs(std::string_view symbol) const
{
    bool is_found = false;
    for_each_symbol(raw(), SHT_DYNSYM,
                    [&](const GElf_Sym&, std::string_view name) { is_found |= name == symbol; });
    return is_found;
}

} // namespace babelcall::symbols
