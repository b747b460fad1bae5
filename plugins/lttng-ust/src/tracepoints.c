#include "define_probes.h"

#include "tracepoints.h"
