#pragma once

#include <cstring>
#include <vector>

#include <simdjson.h>

#include "formats/ouroboros/record_builder.hpp"
#include "text/clean.hpp"

namespace babelcall::ouroboros {

/// Takes the fields out of one JSON object. simdjson's on-demand parser checks only what it is
/// asked for, so there are two ways of working.
class FieldExtractor {
public:
    enum class Source {
        /// A line of the input, unchecked. Only a flat object of known keys is accepted, and its
        /// values point into the line.
        Raw,
        /// Valid, repaired JSON in a passing buffer. Values are copied.
        Repaired,
    };

    FieldExtractor(Source source, std::string_view text, TextBlock& block,
                   bool may_have_escapes = true)
        : source_{source}, text_{text}, block_{block}, may_have_escapes_{may_have_escapes}
    {}

    /// Returns false unless the document is an object that spans the whole text.
    template <typename Document>
    bool extract(Document&& document, Fields& fields)
    {
        fields.clear();
        simdjson::ondemand::object object;
        if (document.get_object().get(object)) {
            return false;
        }
        for (auto member : object) {
            if (member.error()) {
                return false;
            }
            auto& field = member.value_unsafe();
            if (!take(key_of(field.key().raw()), field.value(), fields)) {
                return false;
            }
        }
        return source_ == Source::Repaired || last_token_end_ == &text_.back();
    }

private:
    using Value = simdjson::ondemand::value;

    /// `raw` points into padded text, just after the opening quote.
    static Key key_of(const char* raw)
    {
        const auto is = [raw]<std::size_t Size>(const char(&quoted)[Size]) {
            return std::memcmp(raw, quoted, Size - 1) == 0;
        };
        switch (raw[0]) {
        case 'a':
            return is("a\"") ? Key::A : Key::Unknown;
        case 'c':
            return is("ci\"")    ? Key::Ci
                   : is("ca\"")  ? Key::Ca
                   : is("cmd\"") ? Key::Cmd
                                 : Key::Unknown;
        case 'd':
            return is("d\"") ? Key::D : is("dep\"") ? Key::Dep : Key::Unknown;
        case 'e':
            return is("err\"") ? Key::Err : Key::Unknown;
        case 'f':
            return is("fn\"") ? Key::Fn : Key::Unknown;
        case 'i':
            return is("id\"") ? Key::Id : Key::Unknown;
        case 'k':
            return is("k\"") ? Key::K : Key::Unknown;
        case 'o':
            return is("out\"") ? Key::Out : Key::Unknown;
        case 'p':
            return is("p\"") ? Key::P : Key::Unknown;
        case 'r':
            return is("r\"") ? Key::R : is("rc\"") ? Key::Rc : Key::Unknown;
        case 't':
            return is("t\"") ? Key::T : is("th\"") ? Key::Th : Key::Unknown;
        case 'x':
            return is("x\"") ? Key::X : Key::Unknown;
        default:
            return Key::Unknown;
        }
    }

    static std::string_view trimmed(std::string_view token)
    {
        while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') {
            token.remove_suffix(1);
        }
        return token;
    }

    [[gnu::always_inline]] bool take(Key key, Value& value, Fields& fields)
    {
        if (source_ == Source::Repaired) {
            take_repaired(key, value, fields);
            return true;
        }
        const std::string_view spaced_token = value.raw_json_token();
        last_token_end_ = spaced_token.data() + spaced_token.size();
        const std::string_view token = trimmed(spaced_token);
        if (key == Key::Unknown || token.empty() || last_token_end_ > &text_.back()) {
            return false;
        }
        if (token[0] != '"') {
            // The builder checks these numbers itself.
            const bool is_number = key == Key::D || key == Key::Ci || key == Key::Dep;
            fields.set(key, token);
            return is_number && (token[0] == '-' || (token[0] >= '0' && token[0] <= '9'));
        }
        // Asking for the value moves past it. Left alone, it is skipped without a check.
        std::string_view text = token.substr(1, token.size() - 2);
        if (may_have_escapes_ && text.find('\\') != std::string_view::npos) {
            if (value.get_string().get(text) || !text::is_clean(text)) {
                return false;
            }
            text = block_.keep(text);
        } else if (value.get_raw_json_string().error()) {
            return false;
        }
        fields.set(key, text);
        return true;
    }

    void take_repaired(Key key, Value& value, Fields& fields)
    {
        const std::string_view token = trimmed(value.raw_json_token());
        if (key == Key::Unknown || token == "null") {
            return;
        }
        if (key != Key::Cmd || token != "[") {
            fields.set(key, text_of(value));
            return;
        }
        std::vector<std::string_view> words;
        for (Value word : value.get_array()) {
            words.push_back(text_of(word));
        }
        fields.command = block_.keep(std::span<const std::string_view>{words});
    }

    /// A string's content, or any other value as written.
    std::string_view text_of(Value& value)
    {
        return block_.keep(value.raw_json_token().starts_with('"')
                               ? value.get_string().value()
                               : trimmed(simdjson::to_json_string(value).value()));
    }

    Source source_;
    std::string_view text_;
    TextBlock& block_;
    bool may_have_escapes_;
    const char* last_token_end_ = nullptr;
};

} // namespace babelcall::ouroboros
