#pragma once

#include <variant>

#include "model/frame_table.hpp"
#include "model/notes.hpp"
#include "model/samples.hpp"

// The part of the model that a MOJO file can hold.
namespace babelcall::mojo {

using model::Frame;
using model::FrameKind;
using model::Frames;
using model::FrameTable;
using model::Metadata;
using model::Mode;
using model::Sample;
using model::TaskStack;
using model::TaskWaiters;

using Record = std::variant<Metadata, Sample, TaskStack, TaskWaiters>;

} // namespace babelcall::mojo
