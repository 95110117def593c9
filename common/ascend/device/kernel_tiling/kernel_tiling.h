#pragma once
// Vector kernels include this by habit. CANN's has the tiling structs of library calls that the model lacks.
#include <cstdint>
