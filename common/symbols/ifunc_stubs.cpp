#include "symbols/ifunc_stubs.hpp"

#include <cstring>
#include <string_view>

#include <gelf.h>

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

std::optional<std::uint64_t> ifunc_behind(Elf* elf, std::uint64_t address)
{
    const auto slot = slot_of_stub(elf, address);
    std::optional<std::uint64_t> ifunc;
    for_each_section(elf, SHT_RELA, [&](const GElf_Shdr&, Elf_Data* table) {
        GElf_Rela entry;
        for (int index = 0; slot && gelf_getrela(table, index, &entry); ++index) {
            if (entry.r_offset == slot && GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE) {
                ifunc = static_cast<std::uint64_t>(entry.r_addend);
            }
        }
    });
    return ifunc;
}

} // namespace babelcall::symbols
