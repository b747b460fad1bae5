#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/error.hpp"
#include "io/decoded_input.hpp"

namespace babelcall::io {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b";

class Gzip final : public Codec {
public:
    Gzip()
    {
        constexpr int gzip_only = MAX_WBITS + 16;
        if (inflateInit2(&stream_, gzip_only) != Z_OK) {
            throw std::bad_alloc{};
        }
    }
    Gzip(const Gzip&) = delete;
    Gzip& operator=(const Gzip&) = delete;
    ~Gzip() override { inflateEnd(&stream_); }

    void decode(std::string_view& in, std::span<char>& out) override
    {
        do {
            if (between_members_) {
                // Like gzip, allow padding after a member.
                in.remove_prefix(std::min(in.size(), in.find_first_not_of('\0')));
                has_junk_ |= !gzip_magic.starts_with(in.substr(0, gzip_magic.size()));
                in.remove_prefix(has_junk_ ? in.size() : 0);
                if (in.size() < gzip_magic.size()) {
                    return;
                }
                inflateReset(&stream_);
            }
            stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
            stream_.avail_in = static_cast<uInt>(in.size());
            stream_.next_out = reinterpret_cast<Bytef*>(out.data());
            stream_.avail_out = static_cast<uInt>(out.size());
            const int status = inflate(&stream_, Z_NO_FLUSH);
            in.remove_prefix(in.size() - stream_.avail_in);
            out = out.last(stream_.avail_out);
            if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
                throw base::Error{"corrupt gzip data ({})",
                                  stream_.msg ? stream_.msg : zError(status)};
            }
            between_members_ = status == Z_STREAM_END;
        } while (between_members_ && !out.empty());
    }

    bool is_at_boundary() const override { return between_members_; }
    bool has_trailing_junk() const override { return has_junk_; }

private:
    z_stream stream_{};
    bool between_members_ = false;
    bool has_junk_ = false;
};

class Zstd final : public Codec {
public:
    Zstd()
    {
        if (!context_) {
            throw std::bad_alloc{};
        }
        ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, greatest_window_log);
    }

    void decode(std::string_view& in, std::span<char>& out) override
    {
        for (bool moved = true; moved && !out.empty();) {
            // A failing call reports no output at all, so feed it a block at a time.
            ZSTD_inBuffer source{in.data(), std::min(in.size(), std::max<std::size_t>(wanted_, 1)),
                                 0};
            ZSTD_outBuffer target{out.data(), out.size(), 0};
            const std::size_t result = ZSTD_decompressStream(context_.get(), &target, &source);
            if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
                throw base::Error{"its zstd window is over the limit of {} MiB",
                                  1 << (greatest_window_log - 20)};
            }
            if (ZSTD_isError(result)) {
                throw base::Error{"corrupt zstd data ({})", ZSTD_getErrorName(result)};
            }
            in.remove_prefix(source.pos);
            out = out.subspan(target.pos);
            moved = source.pos > 0 || target.pos > 0;
            wanted_ = moved ? result : wanted_;
        }
    }

    bool is_at_boundary() const override { return wanted_ == 0; }

private:
    static constexpr int greatest_window_log = 27;

    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    std::size_t wanted_ = 0;
};

} // namespace

std::unique_ptr<Codec> find_decompressor(std::string_view head)
{
    if (head.starts_with(gzip_magic)) {
        return std::make_unique<Gzip>();
    }
    // Skippable frames, with which pzstd starts, have sixteen magic numbers.
    const bool is_skippable =
        head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18";
    if (head.starts_with("\x28\xb5\x2f\xfd") || is_skippable) {
        return std::make_unique<Zstd>();
    }
    return nullptr;
}

} // namespace babelcall::io
