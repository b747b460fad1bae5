#include "names/rust.hpp"

#include <array>
#include <csetjmp>
#include <cstring>
#include <memory>

// Otherwise libiberty declares basename() in a way that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace babelcall::names {
namespace {

struct RustText {
    std::array<char, 4096> bytes;
    std::size_t size = 0;
    std::jmp_buf when_full;
};

// A short symbol can stand for an endless name, and the demangler has no other way to be stopped.
void append_rust_text(const char* piece, std::size_t size, void* data)
{
    RustText& text = *static_cast<RustText*>(data);
    if (size > text.bytes.size() - text.size) {
        std::longjmp(text.when_full, 1);
    }
    std::memcpy(text.bytes.data() + text.size, piece, size);
    text.size += size;
}

} // namespace

std::optional<std::string> rust_name(const std::string& symbol)
{
    const auto text = std::make_unique<RustText>();
    if (setjmp(text->when_full) != 0) {
        return std::string{text->bytes.data(), text->size} + "…";
    }
    if (rust_demangle_callback(symbol.c_str(), DMGL_NO_OPTS, append_rust_text, text.get()) == 0) {
        return {};
    }
    return std::string{text->bytes.data(), text->size};
}

} // namespace babelcall::names
