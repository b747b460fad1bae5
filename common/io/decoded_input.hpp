#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"

namespace babelcall::io {

/// Undoes one encoding of a stream of bytes.
class Codec {
public:
    virtual ~Codec() = default;

    /// Consumes from the front of both, as far as it can. Throws on corrupt data.
    virtual void decode(std::string_view& in, std::span<char>& out) = 0;
    /// Whether the stream may end here.
    virtual bool is_at_boundary() const = 0;
    /// Whether something else followed the stream, and was skipped.
    virtual bool has_trailing_junk() const { return false; }
};

/// These look at a stream's first four bytes, and return null for one that is not theirs.
std::unique_ptr<Codec> find_decompressor(std::string_view head);
std::unique_ptr<Codec> find_utf16_decoder(std::string_view head);

/// Decodes an input if its first bytes call for it, and otherwise passes it through.
class DecodedInput final : public Input {
public:
    using FindCodec = std::unique_ptr<Codec> (*)(std::string_view head);

    /// `name` is for error messages.
    DecodedInput(Input& encoded, FindCodec find_codec, std::string name);

    Chunk read(std::span<char> buffer) override;
    bool was_cut_short() const override { return was_cut_short_ || encoded_.was_cut_short(); }
    bool is_stopped() const override { return encoded_.is_stopped(); }
    bool has_trailing_junk() const { return codec_ && codec_->has_trailing_junk(); }

private:
    ReadStatus fetch();
    std::size_t decode(std::span<char> buffer);

    Input& encoded_;
    FindCodec find_codec_;
    std::string name_;
    std::unique_ptr<Codec> codec_;
    bool has_chosen_ = false;
    bool was_cut_short_ = false;
    std::vector<char> storage_;
    std::string_view pending_;
    std::string failure_;
    std::uint64_t bytes_in_ = 0;
    std::uint64_t bytes_out_ = 0;
};

/// Up to `size` bytes from the start of an input, decompressed. Stops quietly at corruption.
std::string read_head(Input& input, std::size_t size);

} // namespace babelcall::io
