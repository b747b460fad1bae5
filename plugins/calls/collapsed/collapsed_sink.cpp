#include "collapsed/collapsed_sink.hpp"

#include "base/error.hpp"
#include "collapsed/folded_stacks.hpp"
#include "formats/mojo2austin/writer.hpp"

namespace babelcall::plugin {
namespace {

class Mojo2AustinSink final : public components::FileSink {
public:
    explicit Mojo2AustinSink(const bt2::Setup& setup) : FileSink{setup, writer_}, writer_{output()}
    {}

private:
    void on_idle() override
    {
        writer_.release_sample();
        FileSink::on_idle();
    }

    void write_end() override
    {
        writer_.release_sample();
        if (writer_.has_skipped_calls()) {
            log().warning("Calls are left out, since compat=\"mojo2austin\" prints only samples");
        }
    }

    mojo2austin::Writer writer_;
};

} // namespace

std::unique_ptr<bt2::Component> CollapsedSink::create(const bt2::Setup& setup)
{
    if (!setup.params.string("compat")) {
        return std::make_unique<CollapsedSink>(setup);
    }
    if (setup.params.string("metric")) {
        throw base::Error{"`metric` cannot go with `compat`: mojo2austin takes its metric from the "
                          "profile's mode"};
    }
    return std::make_unique<Mojo2AustinSink>(setup);
}

void CollapsedSink::write(const analysis::CallTree& tree, analysis::Metric metric)
{
    analysis::UniqueNames names{spans().catalog()};
    write_folded_stacks(tree, metric, names, output());
}

} // namespace babelcall::plugin
