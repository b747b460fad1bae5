#pragma once

#include <memory>
#include <vector>

namespace babelcall::base {

/// Keeps alive what a reader has done with, while records that point into it are still in use.
class RetainedBuffers {
public:
    void keep(std::shared_ptr<const void> object, std::size_t bytes)
    {
        objects_.push_back(std::move(object));
        bytes_ += bytes;
    }

    void clear()
    {
        objects_.clear();
        bytes_ = 0;
    }

    std::size_t bytes() const { return bytes_; }

private:
    std::vector<std::shared_ptr<const void>> objects_;
    std::size_t bytes_ = 0;
};

} // namespace babelcall::base
