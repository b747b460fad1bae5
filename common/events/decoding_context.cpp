#include "events/decoding_context.hpp"

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::events {

DecodingOptions::DecodingOptions(const bt2::Setup& setup)
    : warn{[log = bt2::Logger{setup.self}](const std::string& text) { log.warning("{}", text); }}
{
    if (const auto sysroot = setup.params.string("sysroot")) {
        if (std::error_code error; !std::filesystem::is_directory(*sysroot, error)) {
            throw base::Error{"`sysroot` must be a directory, and `{}` is none",
                              text::printable(*sysroot)};
        }
        sources.sysroot = *sysroot;
    }
    if (const auto path = setup.params.string("symbols")) {
        sources.list = std::make_shared<const symbols::SymbolList>(*path);
    }
}

DecodingOptions DecodingOptions::silenced() const
{
    DecodingOptions copy = *this;
    copy.warn = [](const std::string&) {};
    return copy;
}

} // namespace babelcall::events
