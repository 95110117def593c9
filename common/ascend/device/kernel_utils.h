#pragma once
// Public kernels include this part of the library by its own name.
#include "kernel_operator.h"
