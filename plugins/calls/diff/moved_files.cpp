#include "diff/moved_files.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

namespace babelcall::plugin::diff {
namespace {

constexpr std::string_view separators = "/\\";
constexpr std::size_t most_parts = 16;

std::string_view folder_of(std::string_view path)
{
    const std::size_t cut = path.find_last_of(separators);
    return path.substr(0, cut == std::string_view::npos ? 0 : cut);
}

/// The last parts of a path, with slashes between them. Empty if it has fewer, or if they would cut
/// into the name of an installed package: `flask/app.py` is not `django/app.py`.
std::string end_of(std::string_view path, std::size_t parts)
{
    std::string end = "/" + std::string{path};
    std::ranges::replace(end, '\\', '/');
    std::size_t cut = end.size();
    for (; parts > 0 && cut > 0; --parts) {
        cut = end.rfind('/', cut - 1);
    }
    for (const std::string_view marker : {"/site-packages/", "/dist-packages/", "/node_modules/"}) {
        const std::size_t found = end.rfind(marker);
        if (found != std::string::npos && found + marker.size() <= cut) {
            return "";
        }
    }
    return parts > 0 ? "" : end.substr(cut + 1);
}

/// Which folder of the base run is which of the new one, as far as their files have shown.
class FolderPairs {
public:
    void add(std::string_view base_file, std::string_view new_file)
    {
        forward_.try_emplace(folder_of(base_file), folder_of(new_file));
        backward_.try_emplace(folder_of(new_file), folder_of(base_file));
    }

    /// Whether two files that share only their name may be the same. They are not if their folders
    /// are known as others, or are two within one that is known, as `orders` and `users` in `app`.
    bool allow(std::string_view base_file, std::string_view new_file) const
    {
        const std::string_view from = folder_of(base_file);
        const std::string_view to = folder_of(new_file);
        if (const auto known = forward_.find(from); known != forward_.end()) {
            return known->second == to;
        }
        const auto parent = forward_.find(folder_of(from));
        return !backward_.contains(to) &&
               (parent == forward_.end() || parent->second != folder_of(to));
    }

private:
    PathPairs forward_;
    PathPairs backward_;
};

using Pair = std::pair<std::string_view, std::string_view>;

/// The files that alone in each run end in the same parts, those nearest the root first.
std::vector<Pair> pairs_by_end(const std::array<Paths, 2>& unmatched, std::size_t parts)
{
    std::map<std::string, std::array<std::vector<std::string_view>, 2>> by_end;
    for (std::size_t run = 0; run < unmatched.size(); ++run) {
        for (const std::string_view path : unmatched.at(run)) {
            by_end[end_of(path, parts)].at(run).push_back(path);
        }
    }
    std::vector<Pair> pairs;
    for (const auto& [end, paths] : by_end) {
        if (!end.empty() && paths[0].size() == 1 && paths[1].size() == 1) {
            pairs.emplace_back(paths[0].front(), paths[1].front());
        }
    }
    std::ranges::stable_sort(pairs, {},
                             [](const Pair& pair) { return folder_of(pair.first).size(); });
    return pairs;
}

} // namespace

PathPairs find_moved_files(const Paths& base, const Paths& current)
{
    std::array unmatched{base, current};
    FolderPairs folders;
    for (const std::string_view path : base) {
        if (current.contains(path)) {
            unmatched[0].erase(path);
            unmatched[1].erase(path);
            // A name such as `<string>` is in no folder.
            if (!folder_of(path).empty()) {
                folders.add(path, path);
            }
        }
    }
    PathPairs moved;
    for (std::size_t parts = most_parts; parts > 0; --parts) {
        for (const auto& [from, to] : pairs_by_end(unmatched, parts)) {
            if (parts > 1 || folders.allow(from, to)) {
                moved[from] = to;
                folders.add(from, to);
                unmatched[0].erase(from);
                unmatched[1].erase(to);
            }
        }
    }
    return moved;
}

} // namespace babelcall::plugin::diff
