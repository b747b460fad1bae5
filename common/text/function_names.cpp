#include "text/function_names.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace babelcall::text {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_in_identifier(char byte)
{
    return absl::ascii_isalnum(byte) || byte == '_' || byte == '~' || !absl::ascii_isascii(byte);
}

/// Compilers spell template arguments, parameters and unnamed scopes in different ways.
std::string outside_brackets(std::string_view name)
{
    std::string outside;
    std::size_t depth = 0;
    for (const char byte : name) {
        if (std::string_view{"<({["}.find(byte) != nowhere) {
            ++depth;
        } else if (depth == 0) {
            outside += byte;
        } else if (std::string_view{">)}]"}.find(byte) != nowhere) {
            --depth;
        }
    }
    return outside;
}

/// From the outermost, of a name that may follow a result type.
std::vector<std::string> scopes_of(std::string_view name)
{
    std::vector<std::string> scopes = absl::StrSplit(outside_brackets(name), "::");
    for (std::size_t i = scopes.size(); i-- > 0;) {
        // A method's qualifier follows it where it is a scope itself.
        scopes[i] = scopes[i].substr(0, scopes[i].find(" const"));
        if (const std::size_t space = scopes[i].rfind(' '); space != nowhere) {
            scopes[i].erase(0, space + 1);
            scopes.erase(scopes.begin(), scopes.begin() + static_cast<std::ptrdiff_t>(i));
            break;
        }
    }
    return scopes;
}

} // namespace

bool is_name_of(std::string_view marked_name, std::string_view function)
{
    const std::size_t lambda = marked_name.rfind("<lambda");
    const std::size_t symbol =
        marked_name.starts_with("operator") ? 0 : marked_name.rfind("::operator");
    std::vector<std::string> scopes = scopes_of(marked_name.substr(0, std::min(lambda, symbol)));
    const std::string word = symbol != nowhere && (lambda == nowhere || lambda < symbol)
                                 ? std::string{marked_name.substr(symbol == 0 ? 0 : symbol + 2)}
                             : lambda != nowhere ? "operator()"
                                                 : scopes.back();
    std::erase(scopes, "");
    if (word.empty()) {
        return false;
    }
    if (lambda == nowhere && symbol == nowhere) {
        scopes.pop_back();
    }
    for (std::size_t at = function.find(word); at != nowhere; at = function.find(word, at + 1)) {
        const std::string_view rest = function.substr(at + word.size());
        if ((at > 0 && is_in_identifier(function[at - 1])) ||
            !(rest.empty() || rest.find_first_of("(<[") == 0 || rest.starts_with(" <") ||
              rest.starts_with(" |"))) {
            continue;
        }
        // Inline namespaces may be among these, and not among the mark's.
        auto wanted = scopes.begin();
        for (const std::string& scope : scopes_of(function.substr(0, at))) {
            wanted += wanted != scopes.end() && scope == *wanted ? 1 : 0;
        }
        if (wanted == scopes.end()) {
            return true;
        }
    }
    return false;
}

} // namespace babelcall::text
