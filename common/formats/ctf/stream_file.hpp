#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/ctf/packet.hpp"

namespace babelcall::ctf {

inline constexpr const char* metadata_file = "metadata";
inline constexpr const char* index_directory = "index";
inline constexpr std::uint32_t index_magic = 0xc1f1dcc1;

struct Packet {
    /// StreamFile works out the two sizes.
    PacketContext context;
    /// The encoded fields of `StreamClass::packet_context`.
    std::string_view own_context;
    std::string_view events;
};

/// A stream's file and its index. Babeltrace refuses a whole trace for one torn packet, so the
/// file holds only whole packets at every instant. No descriptor stays open between packets.
class StreamFile {
public:
    StreamFile(std::string name, const StreamIdentity& stream);

    /// If this throws, the earlier packets are still readable.
    void append(const std::filesystem::path& directory, Packet packet);
    bool empty() const { return size_ == 0; }

private:
    std::string start_of(const Packet& packet, std::uint64_t content_size,
                         std::uint64_t packet_size) const;
    bool write_packet(int file, const Packet& packet) const;
    bool reserve(int file, Packet packet, std::uint64_t start_size) const;
    void append_to_index(const std::filesystem::path& directory, const PacketContext& context,
                         std::uint64_t offset) const;

    std::string name_;
    StreamIdentity stream_;
    std::uint64_t size_ = 0;
    /// That of `ulimit -f`.
    std::uint64_t size_limit_;
};

} // namespace babelcall::ctf
