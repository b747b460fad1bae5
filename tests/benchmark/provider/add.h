#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/// The call that is measured: two integers and a result.
int add(int a, int b);

#ifdef __cplusplus
}
#endif
