#include "formats/mojo/key_tables.hpp"

#include "formats/mojo/bad_data.hpp"

namespace babelcall::mojo {

void KeyTables::enter_process(std::int64_t pid)
{
    process_ = target_ = &by_pid_[pid];
    if (ahead_.strings.empty() && ahead_.frames.empty()) {
        return;
    }
    defines_ahead_ = true;
    key_count_ -= ahead_.strings.size() + ahead_.frames.size();
    for (const auto& [key, text] : std::exchange(ahead_.strings, {})) {
        define(key, text);
    }
    for (const auto& [key, frame] : std::exchange(ahead_.frames, {})) {
        define(key, frame);
    }
}

void KeyTables::clear()
{
    by_pid_.clear();
    latest_ = ahead_ = {};
    defines_ahead_ = false;
    process_ = nullptr;
    target_ = &ahead_;
    key_count_ = 0;
    recent_.fill({});
}

void KeyTables::define(std::uint64_t key, std::string_view interned)
{
    key_count_ += target_->strings.insert_or_assign(key, interned).second ? 1 : 0;
    latest_.strings[key] = interned;
}

void KeyTables::define(std::uint64_t key, const Frame* frame)
{
    key_count_ += target_->frames.insert_or_assign(key, frame).second ? 1 : 0;
    latest_.frames[key] = frame;
    recent_for(key) = {};
}

std::string_view KeyTables::string(std::uint64_t key) const
{
    for (const Table* table : std::initializer_list<const Table*>{target_, process_, &latest_}) {
        if (table && table->strings.contains(key)) {
            return table->strings.at(key);
        }
    }
    // Key 1 is reserved, and austin-python writes 0 without defining it.
    if (key > 1) {
        throw BadData{"string {} is used but never defined; the file is corrupt", key};
    }
    return key == 0 ? "" : "<unknown>";
}

const Frame* KeyTables::look_up_frame(std::uint64_t key)
{
    if (const auto found = target_->frames.find(key); found != target_->frames.end()) {
        recent_for(key) = {target_, key, found->second};
        return found->second;
    }
    for (const Table* table : std::initializer_list<const Table*>{process_, &latest_}) {
        if (table && table->frames.contains(key)) {
            return table->frames.at(key);
        }
    }
    throw BadData{"frame {} is used but never defined; the file is corrupt", key};
}

std::size_t KeyTables::bytes() const
{
    // A key has a slot in two tables, each about half full.
    constexpr std::size_t bytes_per_key = 96;
    constexpr std::size_t bytes_per_process = 256;
    return key_count_ * bytes_per_key + by_pid_.size() * bytes_per_process;
}

} // namespace babelcall::mojo
