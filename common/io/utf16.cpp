#include "io/decoded_input.hpp"
#include "text/clean.hpp"

namespace babelcall::io {
namespace {

/// Gives UTF-8. A lone surrogate becomes three bytes that are not valid UTF-8.
class Utf16 final : public Codec {
public:
    explicit Utf16(bool is_big_endian) : high_byte_{is_big_endian ? 0U : 1U} {}

    void decode(std::string_view& in, std::span<char>& out) override
    {
        while (in.size() >= 2 && decoded_.size() < out.size()) {
            char32_t code_point = unit(in);
            if (code_point >= 0xd800 && code_point < 0xdc00) {
                if (in.size() < 4) {
                    break;
                }
                if (const char32_t low = unit(in.substr(2)); low >= 0xdc00 && low < 0xe000) {
                    code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
                    in.remove_prefix(2);
                }
            }
            text::append_utf8(decoded_, code_point);
            in.remove_prefix(2);
        }
        const std::size_t size = decoded_.copy(out.data(), out.size());
        decoded_.erase(0, size);
        out = out.subspan(size);
    }

    bool is_at_boundary() const override { return true; }

private:
    char32_t unit(std::string_view bytes) const
    {
        return static_cast<char32_t>(static_cast<unsigned char>(bytes[high_byte_]) << 8 |
                                     static_cast<unsigned char>(bytes[1 - high_byte_]));
    }

    std::size_t high_byte_;
    std::string decoded_;
};

} // namespace

std::unique_ptr<Codec> find_utf16_decoder(std::string_view head)
{
    // With no byte order mark, two ASCII characters give it away.
    const auto is_ascii_at = [&](std::size_t i) {
        return head.size() >= 4 && head[i] != 0 && head[i + 2] != 0 && head[1 - i] == 0 &&
               head[3 - i] == 0;
    };
    if (head.starts_with("\xff\xfe") || is_ascii_at(0)) {
        return std::make_unique<Utf16>(false);
    }
    if (head.starts_with("\xfe\xff") || is_ascii_at(1)) {
        return std::make_unique<Utf16>(true);
    }
    return nullptr;
}

} // namespace babelcall::io
