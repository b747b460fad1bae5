#include <array>
#include <cstdint>

#include <iconv.h>

#include "base/error.hpp"
#include "io/decoded_input.hpp"
#include "text/clean.hpp"

namespace babelcall::io {
namespace {

/// Gives UTF-8. A lone surrogate becomes U+FFFD.
class Utf16 final : public Codec {
public:
    Utf16() : converter_{::iconv_open("UTF-8", "UTF-16")}
    {
        if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
            base::throw_system_error("convert from", "UTF-16");
        }
    }
    Utf16(const Utf16&) = delete;
    Utf16& operator=(const Utf16&) = delete;
    ~Utf16() override { ::iconv_close(converter_); }

    void decode(std::string_view& in, std::span<char>& out) override
    {
        // `out` may have no room for a whole character.
        if (decoded_.empty()) {
            convert(in);
        }
        const std::size_t size = decoded_.copy(out.data(), out.size());
        decoded_.erase(0, size);
        out = out.subspan(size);
    }

    bool is_at_boundary() const override { return true; }

private:
    void convert(std::string_view& in)
    {
        std::array<char, 4096> piece{};
        char* source = const_cast<char*>(in.data());
        char* target = piece.data();
        std::size_t unread = in.size();
        std::size_t room = piece.size();
        const bool is_invalid = !in.empty() &&
                                ::iconv(converter_, &source, &unread, &target, &room) == SIZE_MAX &&
                                errno == EILSEQ;
        decoded_.assign(piece.data(), target).append(is_invalid ? text::replacement_character : "");
        in.remove_prefix(in.size() - unread + (is_invalid ? 2 : 0));
    }

    iconv_t converter_;
    std::string decoded_;
};

} // namespace

std::unique_ptr<Codec> find_utf16_decoder(std::string_view head)
{
    const bool has_mark = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
    return has_mark ? std::make_unique<Utf16>() : nullptr;
}

} // namespace babelcall::io
