#pragma once

#include <cstdint>
#include <span>

#include "bt2/shared.hpp"

namespace babelcall::bt2 {

using NewFieldClass = Owned<bt_field_class>;

/// Makes the field classes of one trace class. Each may be used once.
class FieldClassBuilder {
public:
    FieldClassBuilder(bt_trace_class* trace_class, std::uint64_t mip_version)
        : trace_class_{trace_class}, mip_version_{mip_version}
    {}

    NewFieldClass integer(bool is_signed, unsigned bits) const;
    /// The labels stand for 0, 1 and so on.
    NewFieldClass enumeration(unsigned bits, std::span<const char* const> labels) const;
    NewFieldClass string() const;
    NewFieldClass dynamic_array(const NewFieldClass& element) const;
    NewFieldClass structure() const;
    static void append(const NewFieldClass& structure, const char* name, const NewFieldClass& type);

private:
    bt_trace_class* trace_class_;
    [[maybe_unused]] std::uint64_t mip_version_;
};

} // namespace babelcall::bt2
