#include "provider/define_probes.h"

#include "provider/tracepoints.h"
