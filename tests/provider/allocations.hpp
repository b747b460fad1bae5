#pragma once

/// How many times this thread has called malloc(), directly or through `new`.
long allocations_on_this_thread();
