#include "pprof/gzip_writer.hpp"

#include "base/error.hpp"

namespace babelcall::plugin::pprof {

GzipWriter::GzipWriter(io::Output& output) : output_{output}
{
    constexpr int with_gzip_header = 16;
    constexpr int usual_memory_level = 8;
    if (const int status =
            deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + with_gzip_header,
                         usual_memory_level, Z_DEFAULT_STRATEGY);
        status != Z_OK) {
        throw base::Error{"Cannot start to compress: {}", ::zError(status)};
    }
}

void GzipWriter::compress(std::string_view bytes, int flush)
{
    constexpr uInt step = 16 * 1024;
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    std::string& out = output_.buffer();
    do {
        const std::size_t start = out.size();
        out.resize(start + step);
        stream_.next_out = reinterpret_cast<Bytef*>(&out[start]);
        stream_.avail_out = step;
        // Only misuse makes this fail.
        ::deflate(&stream_, flush);
        out.erase(start + step - stream_.avail_out);
        output_.end_record();
    } while (stream_.avail_out == 0);
}

} // namespace babelcall::plugin::pprof
