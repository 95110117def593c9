#pragma once
// The host model's Ascend C. Each call hands its operands to the model's library, which checks and runs it.
#include "ascendc/arithmetic.h"
#include "ascendc/copies.h"
#include "ascendc/cores.h"
#include "ascendc/entry.h"
#include "ascendc/layout.h"
#include "ascendc/queues.h"
#include "ascendc/reductions.h"
#include "ascendc/routines.h"
#include "ascendc/scalars.h"
#include "ascendc/selection.h"
#include "ascendc/sorting.h"
