#pragma once

#include "bt2/logger.hpp"
#include "bt2/params.hpp"

namespace babelcall::bt2 {

/// What `babeltrace2 help` shows. Each component class has one, as its static member `info`.
struct ClassInfo {
    const char* description;
    /// A paragraph; the parameters and a pointer to the manual page are added to it.
    std::string_view help;
    ParamSpecs params;
};

/// The argument of every component's constructor.
struct Setup {
    bt_self_component* self;
    Params params;
};

/// The argument of a source's static member `query`.
struct Query {
    std::string_view object;
    Value params;
    Logger log;
};

class Component {
public:
    explicit Component(const Setup& setup) : self_{setup.self}, log_{setup.self} {}
    Component(const Component&) = delete;
    Component& operator=(const Component&) = delete;
    virtual ~Component() = default;

    const Logger& log() const { return log_; }
    bt_self_component* raw() const { return self_; }

private:
    bt_self_component* self_;
    Logger log_;
};

} // namespace babelcall::bt2
