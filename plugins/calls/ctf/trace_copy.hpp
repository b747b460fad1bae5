#pragma once

#include <optional>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "bt2/trace.hpp"
#include "field_translator.hpp"
#include "formats/ctf/destination.hpp"

namespace babelcall::plugin {

/// Keeps the ids of classes, unless they are large: Babeltrace 1.5 indexes arrays with them.
class ClassIds {
public:
    std::uint32_t claim(std::uint64_t wanted);

private:
    absl::flat_hash_set<std::uint32_t> taken_;
    std::uint32_t next_ = 0;
};

struct EventPlan {
    std::uint32_t id = 0;
    std::optional<FieldPlan> specific_context;
    std::optional<FieldPlan> payload;
};

/// A stream class and its event classes, as declared in one output trace.
class StreamClassCopy {
public:
    StreamClassCopy(bt2::StreamClass input, std::uint32_t id, ctf::TraceWriter& writer);

    const ctf::StreamClass& declaration() const { return declaration_; }
    const std::optional<FieldPlan>& packet_context() const { return packet_context_; }
    const std::optional<FieldPlan>& common_context() const { return common_context_; }

    const EventPlan& plan_for(bt2::EventClass type)
    {
        const auto found = events_.find(type.raw());
        return found != events_.end() ? found->second : declare(type);
    }

private:
    const EventPlan& declare(bt2::EventClass type);

    ctf::TraceWriter& writer_;
    ctf::StreamClass declaration_;
    FieldTranslator translator_;
    std::optional<FieldPlan> packet_context_;
    std::optional<FieldPlan> common_context_;
    absl::node_hash_map<const void*, EventPlan> events_;
    ClassIds event_ids_;
};

/// Declares an input trace's environment and classes in an output trace.
class TraceCopy {
public:
    TraceCopy(bt2::Trace input, ctf::Destination& destination);

    ctf::TraceWriter& writer() const { return writer_; }
    StreamClassCopy& copy_of(bt2::StreamClass type);
    /// Some sources add entries as they go.
    void update_environment();

private:
    /// Keeps the trace and its classes alive, so that their addresses identify them.
    bt2::Shared<bt2::Trace> input_;
    ctf::TraceWriter& writer_;
    absl::node_hash_map<const void*, StreamClassCopy> stream_classes_;
    ClassIds stream_class_ids_;
};

} // namespace babelcall::plugin
