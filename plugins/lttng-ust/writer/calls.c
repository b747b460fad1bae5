#include "writer/calls.h"

_Thread_local struct CountedCall counted_calls[MOST_HINTED_DEPTH];
