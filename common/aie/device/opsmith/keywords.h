#pragma once

// What the device compilers predefine. All of it steers scheduling or placement, so none changes a result.

#if !defined(__AIE_ARCH__) || (__AIE_ARCH__ != 21 && __AIE_ARCH__ != 22)
#error "compile with -D__AIE_ARCH__=22 for aie2ps, or -D__AIE_ARCH__=21 for aie2p"
#endif

#define restrict __restrict

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __aie_inline __attribute__((always_inline))
#define __aie_noinline __attribute__((noinline))
#define __aie_dm_resource_a
#define __aie_dm_resource_b
#define __aie_dm_resource_c
#define __aie_dm_resource_d
#define __aie_dm_resource_ab
#define __aie_dm_resource_ac
#define __aie_dm_resource_ad
#define __aie_dm_resource_bc
#define __aie_dm_resource_bd
#define __aie_dm_resource_cd
// NOLINTEND(bugprone-reserved-identifier)

#define chess_prepare_for_pipelining
#define chess_flatten_loop
#define chess_loop_range(...)
#define chess_loop_count(...)
#define chess_unroll_loop(...)
#define chess_storage(...)
#define chess_separator()
#define chess_separator_scheduler(...)
#define chess_copy(x) (x)

enum class aie_dm_resource { none, a, b, c, d, stack, ab, ac, ad, bc, bd, cd };

/// Marks in a hardware trace.
inline void event0() {}
inline void event1() {}
