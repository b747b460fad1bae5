#pragma once

#include <deque>
#include <map>

#include "events/call_sites.hpp"
#include "formats/batch/reader.hpp"

namespace babelcall::events {

/// Names the functions of batches: as their recorder did, or else from their binaries.
class BatchNames final : public batch::FunctionNames {
public:
    explicit BatchNames(const DecodingOptions& options) : sites_{options} {}

    batch::Function find(const batch::Object* object, const batch::Site& site) override;
    batch::Function keep(std::string_view name, std::string_view file, std::uint32_t line) override;
    bool is_name_of(std::string_view marked_name, std::string_view function) const override;

private:
    const symbols::Mapping& mapping_of(const batch::Object& object);

    CallSites sites_;
    std::deque<symbols::Function> kept_;
    /// By start, size, relocation, path and build id.
    std::map<std::tuple<std::uint64_t, std::uint64_t, bool, std::string, std::string>,
             symbols::Mapping>
        mappings_;
    const symbols::Mapping* latest_mapping_ = nullptr;
    absl::flat_hash_map<std::tuple<const symbols::Mapping*, std::uint64_t, std::uint64_t>,
                        const CallSites::Site*>
        known_sites_;
};

} // namespace babelcall::events
