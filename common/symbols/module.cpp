#include "symbols/module.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <absl/strings/escaping.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <zlib.h>

#include "io/descriptor.hpp"

namespace babelcall::symbols {
namespace {

using OwnedElf = std::unique_ptr<Elf, int (*)(Elf*)>;

/// It keeps no descriptor, since a recording may have thousands of binaries.
OwnedElf read_elf(const std::filesystem::path& path)
{
    // The path comes from a trace, and opening a FIFO or a device could block or act.
    std::error_code error;
    const io::Descriptor file{std::filesystem::is_regular_file(path, error)
                                  ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC)
                                  : -1};
    elf_version(EV_CURRENT);
    OwnedElf elf{file ? elf_begin(file.get(), ELF_C_READ_MMAP_PRIVATE, nullptr) : nullptr,
                 &elf_end};
    if (elf_kind(elf.get()) != ELF_K_ELF || elf_cntl(elf.get(), ELF_C_FDREAD) != 0) {
        elf.reset();
    }
    return elf;
}

std::string_view build_id_of(Elf* elf)
{
    const void* bytes = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return {static_cast<const char*>(bytes), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// Calls `visit(symbol, name)`.
template <typename Visit>
void for_each_symbol(Dwfl_Module* module, Visit visit)
{
    for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        if (const char* const name = dwfl_module_getsym_info(module, index, &symbol, &address,
                                                             nullptr, nullptr, nullptr)) {
            visit(symbol, std::string_view{name});
        }
    }
}

} // namespace

/// libdwfl's standard search has no sysroot, and may ask servers on the network.
struct Module::Search {
    OwnedElf unclaimed;
    std::string debug_root;
    std::array<std::filesystem::path, 3> link_folders;
    char* debug_path = debug_root.data();
    Dwfl_Callbacks callbacks{&give_elf, &find_debug_file, nullptr, &debug_path};

    static int give_elf(Dwfl_Module*, void** search, const char*, Dwarf_Addr, char**, Elf** elf)
    {
        *elf = static_cast<Search*>(*search)->unclaimed.release();
        return -1;
    }

    static int find_debug_file(Dwfl_Module* module, void** search, const char* name,
                               Dwarf_Addr base, const char* file, const char* link,
                               GElf_Word checksum, char** found) noexcept
    {
        const int by_id =
            dwfl_build_id_find_debuginfo(module, search, name, base, file, link, checksum, found);
        if (by_id >= 0 || !link) {
            return by_id;
        }
        Dwarf_Addr bias = 0;
        const std::string_view id = build_id_of(dwfl_module_getelf(module, &bias));
        for (const std::filesystem::path& folder : static_cast<Search*>(*search)->link_folders) {
            const OwnedElf elf = read_elf(folder / link);
            std::size_t size = 0;
            const auto* const bytes = reinterpret_cast<const Bytef*>(elf_rawfile(elf.get(), &size));
            // A link may bear the name of the stripped file itself. A debug file has no link.
            if (GElf_Word ignored = 0;
                elf && !dwelf_elf_gnu_debuglink(elf.get(), &ignored) &&
                (id.empty() ? crc32_z(0, bytes, size) == checksum : build_id_of(elf.get()) == id)) {
                return ::open((folder / link).c_str(), O_RDONLY | O_CLOEXEC);
            }
        }
        return -1;
    }
};

std::unique_ptr<Module> Module::open(const std::filesystem::path& file,
                                     const std::filesystem::path& sysroot,
                                     const std::filesystem::path& traced_path)
{
    const std::filesystem::path debug_root = std::filesystem::absolute(sysroot) / "usr/lib/debug";
    const std::filesystem::path folder = traced_path.parent_path().relative_path();
    std::unique_ptr<Module> opened{new Module};
    // NOLINTNEXTLINE(modernize-make-unique): it is an aggregate that cannot be moved.
    opened->search_.reset(
        new Search{read_elf(file),
                   debug_root,
                   {sysroot / folder, sysroot / folder / ".debug", debug_root / folder}});
    opened->session_ =
        opened->search_->unclaimed ? dwfl_begin(&opened->search_->callbacks) : nullptr;
    opened->module_ = opened->session_ ? dwfl_report_module(opened->session_, "", 0, 1) : nullptr;
    if (!opened->module_) {
        return nullptr;
    }
    void** user_data = nullptr;
    dwfl_module_info(opened->module_, &user_data, nullptr, nullptr, nullptr, nullptr, nullptr,
                     nullptr);
    *user_data = opened->search_.get();
    Dwarf_Addr bias = 0;
    opened->elf_ = dwfl_module_getelf(opened->module_, &bias);
    return opened->elf_ ? std::move(opened) : nullptr;
}

Module::~Module()
{
    dwfl_end(session_);
}

std::string Module::build_id() const
{
    const std::string_view id = build_id_of(elf_);
    return absl::BytesToHexString({id.data(), id.size()});
}

Dwarf* Module::dwarf() const
{
    Dwarf_Addr bias = 0;
    return dwfl_module_getdwarf(module_, &bias);
}

Module::Extent Module::extent() const
{
    std::uint64_t start = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t end = 0;
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf_, index, &segment); ++index) {
        if (segment.p_type == PT_LOAD) {
            start = std::min(start, segment.p_vaddr);
            end = std::max(end, segment.p_vaddr + segment.p_memsz);
        }
    }
    return start < end ? Extent{start, end - start} : Extent{};
}

Module::Symbols Module::functions() const
{
    Symbols symbols;
    std::string_view file;
    for_each_symbol(module_, [&](const GElf_Sym& symbol, std::string_view name) {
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
    });
    return symbols;
}

Module::Symbols Module::variables() const
{
    Symbols symbols;
    for_each_symbol(module_, [&](const GElf_Sym& symbol, std::string_view name) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > 0) {
            symbols[symbol.st_value].push_back({name, "", symbol.st_size});
        }
    });
    return symbols;
}

Dwarf_CFI* Module::call_frames() const
{
    Dwarf_Addr bias = 0;
    return dwfl_module_eh_cfi(module_, &bias);
}

bool Module::has_symbol(std::string_view name) const
{
    bool is_found = false;
    for_each_symbol(module_, [&](const GElf_Sym&, std::string_view each) {
        is_found |= each.substr(0, each.find('@')) == name;
    });
    return is_found;
}

} // namespace babelcall::symbols
