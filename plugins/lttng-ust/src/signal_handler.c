#include "signal_handler.h"

#include <unwind.h>

// The signal mask cannot tell: a worker thread often blocks everything, and a handler may block
// nothing.
static _Unwind_Reason_Code stop_if_interrupted(struct _Unwind_Context* frame, void* found)
{
    int interrupted = 0;
    (void)_Unwind_GetIPInfo(frame, &interrupted);
    *(bool*)found = interrupted != 0;
    return interrupted != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool in_signal_handler(void)
{
    bool found = false;
    _Unwind_Backtrace(stop_if_interrupted, &found);
    return found;
}
