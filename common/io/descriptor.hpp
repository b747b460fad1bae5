#pragma once

#include <string_view>
#include <utility>

namespace babelcall::io {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    Descriptor& operator=(Descriptor&& other) noexcept
    {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

/// Writes every byte, or returns false and leaves the cause in `errno`.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);

} // namespace babelcall::io
