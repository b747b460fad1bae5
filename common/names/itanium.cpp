// LLVM's demangler asks an allocator for each node of a name. Ours hands it nodes that print an
// Outline, and an ellipsis in place of one that would print too much.
#include "names/itanium.hpp"

#include <memory_resource>

#include <absl/container/flat_hash_map.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <re2/re2.h>

#include "base/arithmetic.hpp"

namespace babelcall::names {
namespace {

namespace itanium = llvm::itanium_demangle;
using itanium::Node;
using itanium::NodeArray;
using itanium::OutputBuffer;

/// A symbol refers to its own earlier parts, so 200 bytes can stand for gigabytes.
constexpr std::uint64_t longest_part = 8192;
constexpr std::uint64_t longest_name = 8 * longest_part;
constexpr unsigned deepest_nesting = 256;

template <typename T, typename... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);

/// No mangling tells an inline namespace from another, so these are the well-known ones.
bool is_hidden_scope(std::string_view outer, std::string_view name)
{
    static const RE2 scopes{R"(.*::(\(anonymous namespace\)|__cxx11|__(ndk|n)?\d+|_V\d+))"
                            R"(|fmt::v\d+|absl::(lts_|debian)\d+|nlohmann::json_abi\w*)"};
    return RE2::FullMatch(fmt::format("{}::{}", outer, name), scopes);
}

template <typename Print>
class PrintedNode final : public Node {
public:
    // The parser never looks into a node of this kind.
    explicit PrintedNode(Print printer) : Node{KDotSuffix}, printer_{printer} {}

    void printLeft(OutputBuffer& out) const override { printer_(out); }

private:
    Print printer_;
};

class OutlineNodes {
public:
    bool has_cut() const { return has_cut_; }

    void* allocateNodeArray(std::size_t size) { return memory_.allocate(size * sizeof(void*)); }

    template <typename T, typename... Args>
    Node* makeNode(Args&&... args)
    {
        using namespace itanium;
        constexpr bool holds_name = is_one_of<T, NestedName, NameWithTemplateArgs, LocalName,
                                              FunctionEncoding, DotSuffix, CtorDtorName>;
        std::uint64_t size = 4;
        (base::add_to(size, size_of(args)), ...);
        // The parser casts a module's node, which cannot grow as others do.
        if (size > (holds_name ? longest_name : longest_part) && !std::is_same_v<T, ModuleName>) {
            has_cut_ = true;
            return std::is_same_v<T, TemplateArgs> ? make<NameType>("\1<…>\3")
                                                   : make<NameType>("…");
        }
        Node* const node = outlined(make<T>(std::forward<Args>(args)...));
        sizes_.try_emplace(node, size);
        return node;
    }

private:
    template <typename T, typename... Args>
    T* make(Args&&... args)
    {
        return new (memory_.allocate(sizeof(T))) T(std::forward<Args>(args)...);
    }

    template <typename Print>
    Node* printed_by(Print printer)
    {
        return make<PrintedNode<Print>>(printer);
    }

    template <typename Part>
    std::uint64_t size_of(const Part& part)
    {
        std::uint64_t size = 0;
        if constexpr (std::is_convertible_v<Part, const Node*>) {
            size = sizes_[part];
        } else if constexpr (std::is_same_v<Part, NodeArray>) {
            for (const Node* const element : part) {
                size += sizes_[element] + 2;
            }
        } else if constexpr (std::is_convertible_v<Part, std::string_view>) {
            size = std::string_view{part}.size();
        }
        return size;
    }

    static Node* outlined(Node* node) { return node; }
    static Node* outlined(itanium::AbiTagAttr* tagged) { return tagged->Base; }

    static Node* outlined(itanium::NestedName* nested)
    {
        if (is_hidden_scope(nested->Qual->getBaseName(), nested->Name->getBaseName())) {
            return nested->Qual;
        }
        return nested->Qual->getBaseName() == "(anonymous namespace)" ? nested->Name : nested;
    }

    Node* outlined(itanium::TemplateArgs* list)
    {
        return printed_by([arguments = list->getParams()](OutputBuffer& out) {
            out << Outline::begin_list << '<';
            const std::size_t first = out.getCurrentPosition();
            for (const Node* const argument : arguments) {
                const std::size_t before = out.getCurrentPosition();
                out << (before == first ? "" : ", ") << Outline::begin_argument;
                const std::size_t start = out.getCurrentPosition();
                argument->print(out);
                out << Outline::end_detail;
                // An empty pack prints nothing.
                if (out.getCurrentPosition() == start + 1) {
                    out.setCurrentPosition(before);
                }
            }
            out << '>' << Outline::end_detail;
        });
    }

    Node* outlined(itanium::FunctionEncoding* function)
    {
        return printed_by([function](OutputBuffer& out) {
            function->getName()->print(out);
            out << Outline::begin_list << '(';
            function->getParams().printWithComma(out);
            const itanium::FunctionRefQual reference = function->getRefQual();
            out << ((function->getCVQuals() & itanium::QualConst) != 0 ? ") const" : ")")
                << (reference == itanium::FrefQualLValue   ? " &"
                    : reference == itanium::FrefQualRValue ? " &&"
                                                           : "")
                << Outline::end_detail;
        });
    }

    Node* outlined(itanium::ClosureTypeName* lambda)
    {
        return printed_by([lambda](OutputBuffer& out) {
            lambda->match([&](auto, auto, NodeArray parameters, auto, std::string_view count) {
                out << "{lambda" << Outline::begin_list << '(';
                parameters.printWithComma(out);
                // The first has no number in its symbol, and the second has 0.
                out << ')' << Outline::end_detail << '#'
                    << (count.empty() ? 1
                                      : std::strtoull(std::string{count}.c_str(), nullptr, 10) + 2)
                    << '}';
            });
        });
    }

    Node* outlined(itanium::DotSuffix* clone)
    {
        return printed_by([clone](OutputBuffer& out) {
            clone->match([&](const Node* function, std::string_view suffix) {
                function->print(out);
                // The parts of a GCC coroutine have a parameter that nobody wrote or wants to read.
                if (suffix == ".actor" || suffix == ".destroy") {
                    out << suffix;
                } else {
                    out << Outline::begin_list << " [clone " << suffix << ']'
                        << Outline::end_detail;
                }
            });
        });
    }

    std::pmr::monotonic_buffer_resource memory_;
    /// About how much each node prints with all its details.
    absl::flat_hash_map<const Node*, std::uint64_t> sizes_;
    bool has_cut_ = false;
};

/// Every way in which the grammar recurses passes through one of these methods.
class ShallowParser : public itanium::AbstractManglingParser<ShallowParser, OutlineNodes> {
    using Base = itanium::AbstractManglingParser<ShallowParser, OutlineNodes>;

    template <typename Parse>
    Node* nested(Parse parse)
    {
        Node* const node = ++depth_ < deepest_nesting ? parse() : nullptr;
        --depth_;
        return node;
    }

    bool is_of_gcc_;
    unsigned depth_ = 0;

public:
    ShallowParser(std::string_view mangled, bool is_of_gcc)
        : Base{mangled.data(), mangled.data() + mangled.size()}, is_of_gcc_{is_of_gcc}
    {}

    /// GCC writes `trait<T>::value` as `sr`, a type and a name. LLVM knows only the standard's
    /// form.
    Node* parseUnresolvedName(bool is_global)
    {
        if (!is_of_gcc_ || !consumeIf("sr")) {
            return Base::parseUnresolvedName(is_global);
        }
        Node* const scope = parseType();
        Node* const name = scope ? parseBaseUnresolvedName() : nullptr;
        return name ? make<itanium::QualifiedName>(scope, name) : nullptr;
    }

    Node* parseType()
    {
        return nested([&] { return Base::parseType(); });
    }
    Node* parseExpr()
    {
        return nested([&] { return Base::parseExpr(); });
    }
    Node* parseBracedExpr()
    {
        return nested([&] { return Base::parseBracedExpr(); });
    }
    Node* parseTemplateArg()
    {
        return nested([&] { return Base::parseTemplateArg(); });
    }
    Node* parseName(NameState* state = nullptr)
    {
        return nested([&] { return Base::parseName(state); });
    }
};

} // namespace

std::optional<ItaniumName> parse_itanium(std::string_view mangled)
{
    constexpr std::size_t longest_symbol = 16384;
    const auto is_control = [](char byte) { return static_cast<unsigned char>(byte) < ' '; };
    if (mangled.size() > longest_symbol || std::ranges::any_of(mangled, is_control)) {
        return {};
    }
    for (const bool is_of_gcc : {false, true}) {
        ShallowParser parser{mangled, is_of_gcc};
        if (const Node* const name = parser.parse()) {
            OutputBuffer out;
            name->print(out);
            const std::unique_ptr<char, decltype(&std::free)> owner{out.getBuffer(), &std::free};
            return ItaniumName{Outline{std::string{std::string_view{out}}},
                               parser.ASTAllocator.has_cut()};
        }
    }
    return {};
}

} // namespace babelcall::names
