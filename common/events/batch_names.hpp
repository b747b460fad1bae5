#pragma once

#include <map>

#include "events/native_functions.hpp"
#include "formats/batch/reader.hpp"

namespace babelcall::events {

/// Names the functions of batches: as their recorder did, or else from their binaries.
class BatchNames final : public batch::FunctionNames {
public:
    explicit BatchNames(NativeFunctions& functions) : functions_{functions} {}

    batch::FunctionSite find(const batch::Event& batch, const batch::Contents& contents,
                             const batch::Site& site) override;
    const model::NativeFunction& keep(std::string_view name,
                                      const model::SourceLocation& source) override;

private:
    const symbols::Mapping& mapping_of(const batch::Event& batch, const batch::Object& object);

    NativeFunctions& functions_;
    /// By program, start, size, relocation, path and build id.
    std::map<
        std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, bool, std::string, std::string>,
        symbols::Mapping>
        mappings_;
    /// By mapping, address and call site.
    absl::flat_hash_map<std::tuple<const symbols::Mapping*, std::uint64_t, std::uint64_t>,
                        batch::FunctionSite>
        known_sites_;
};

} // namespace babelcall::events
