#pragma once

// The API's helpers that aie.hpp does not bring in.

#include "aie_api/aie.hpp"
#include "aie_api/detail/loops.h"
#include "aie_api/detail/print.h"
