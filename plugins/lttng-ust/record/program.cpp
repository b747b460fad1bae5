#include "program.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace babelcall::record {

MappedMemory::MappedMemory(io::Descriptor file)
{
    constexpr off_t largest = sizeof(SharedMemory) + sizeof(Chunk) * MOST_CHUNKS;
    const int seals = ::fcntl(file.get(), F_GET_SEALS);
    struct stat status {};
    if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || ::fstat(file.get(), &status) != 0 ||
        status.st_size > largest) {
        throw base::Error{"a program whose shared memory did not arrive"};
    }
    // The descriptor that came shares the program's lock. Another one can wait for it.
    file_ = io::Descriptor{
        ::open(fmt::format("/proc/self/fd/{}", file.get()).c_str(), O_RDWR | O_CLOEXEC)};
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const start =
        file_ ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
              : MAP_FAILED;
    if (start == MAP_FAILED) {
        throw base::Error{"a program whose shared memory could not be mapped ({})",
                          std::strerror(errno)};
    }
    bytes_ = {static_cast<std::byte*>(start), size};
}

MappedMemory::~MappedMemory()
{
    ::munmap(bytes_.data(), bytes_.size());
}

bool MappedMemory::is_deserted() const
{
    return ::flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
}

void MappedMemory::discard_chunks() const
{
    ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, sizeof(SharedMemory),
                static_cast<off_t>(bytes_.size()));
}

} // namespace babelcall::record
