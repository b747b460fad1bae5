#pragma once

#include <string_view>

#include <zlib.h>

#include "io/output.hpp"

namespace babelcall::plugin::pprof {

/// Compresses into an output, as one gzip member.
class GzipWriter {
public:
    explicit GzipWriter(io::Output& output);
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter() { ::deflateEnd(&stream_); }

    void write(std::string_view bytes) { compress(bytes, Z_NO_FLUSH); }
    void finish() { compress({}, Z_FINISH); }

private:
    void compress(std::string_view bytes, int flush);

    io::Output& output_;
    z_stream stream_{};
};

} // namespace babelcall::plugin::pprof
