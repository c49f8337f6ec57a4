// The pass as a plug-in, for any program as it is:
//
//   ocelot run --passes ./libtrap_zero_divisors.so -- ./app
#include "trap_zero_divisors.h"

OCELOT_PASS_PLUGIN(TrapZeroDivisors)
