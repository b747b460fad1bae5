#include "names/outline.hpp"

#include <algorithm>
#include <map>

#include <absl/strings/str_split.h>

#include "names/demangle.hpp"
#include "names/itanium.hpp"
#include "names/rust.hpp"
#include "text/clean.hpp"

namespace babelcall::names {
namespace {

bool is_outline_mark(char byte)
{
    return byte >= Outline::begin_list && byte <= Outline::end_detail;
}

} // namespace

Outline Outline::of_symbol(std::string_view symbol)
{
    std::string marked;
    for (const absl::string_view alias :
         absl::StrSplit(std::string{symbol}, std::string{alias_separator})) {
        std::string plain{alias};
        std::erase_if(plain, is_outline_mark);
        const auto parsed =
            plain.starts_with("_Z") && !rust_name(plain) ? parse_itanium(plain) : std::nullopt;
        marked += marked.empty() ? "" : alias_separator;
        marked += parsed ? parsed->outline.marked_ : function_name(plain);
    }
    return Outline{std::move(marked)};
}

std::vector<std::string_view> Outline::hidden_details() const
{
    std::vector<std::string_view> details;
    for (std::size_t at = 0, start = 0, depth = 0; at < marked_.size(); ++at) {
        if (marked_[at] == begin_list || marked_[at] == begin_argument) {
            start = depth++ == 0 ? at : start;
        } else if (marked_[at] == end_detail && --depth == 0) {
            details.push_back(std::string_view{marked_}.substr(start, at + 1 - start));
        }
    }
    return details;
}

std::string Outline::text() const
{
    std::string shown;
    const char* rest = marked_.data();
    for (const std::string_view detail : hidden_details()) {
        shown.append(rest, detail.data());
        rest = detail.data() + detail.size();
        if (detail[0] == begin_argument && shown.ends_with("…, ")) {
            shown.resize(shown.size() - 2);
        } else if (detail[0] == begin_argument) {
            shown += "…";
        }
    }
    return text::clean(shown.append(rest, marked_.data() + marked_.size()));
}

std::string Outline::whole_text() const
{
    std::string whole = marked_;
    std::erase_if(whole, is_outline_mark);
    return whole;
}

bool Outline::reveal_first_difference(std::span<Outline* const> alike)
{
    std::vector<std::vector<std::string_view>> details(alike.size());
    std::ranges::transform(alike, details.begin(), &Outline::hidden_details);
    std::size_t first = SIZE_MAX;
    for (const auto& each : details) {
        if (const auto [own, other] = std::ranges::mismatch(each, details[0]);
            own != each.end() || other != details[0].end()) {
            first = std::min(first, static_cast<std::size_t>(own - each.begin()));
        }
    }
    for (std::size_t i = 0; i < alike.size(); ++i) {
        if (first < details[i].size()) {
            std::string& marked = alike[i]->marked_;
            const auto start = static_cast<std::size_t>(details[i][first].data() - marked.data());
            marked.erase(start + details[i][first].size() - 1, 1).erase(start, 1);
        }
    }
    return first != SIZE_MAX;
}

void Outline::tell_apart(std::span<Outline> outlines)
{
    std::vector<std::vector<Outline*>> waiting(1);
    for (Outline& outline : outlines) {
        waiting[0].push_back(&outline);
    }
    while (!waiting.empty()) {
        std::map<std::string, std::vector<Outline*>> by_text;
        for (Outline* const outline : waiting.back()) {
            by_text[outline->text()].push_back(outline);
        }
        waiting.pop_back();
        for (auto& [text, alike] : by_text) {
            if (reveal_first_difference(alike)) {
                waiting.push_back(std::move(alike));
            }
        }
    }
}

} // namespace babelcall::names
