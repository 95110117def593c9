#include <opsmith/entry.h>

// The hooks that the compiler's sanitizers call in a memory-check build. They hand each finding to the
// simulator, which knows the buffers, the core and the call. Included once per kernel library.
// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names.

#define OPSMITH_HOOK extern "C" [[gnu::used, gnu::no_sanitize("kernel-address", "undefined")]]

// Constructors of statics run before there is a simulator to ask.
#define OPSMITH_ACCESS(address, bytes, write) \
  if (auto* core = opsmith::device::current_core; core->access) core->access(core, address, bytes, write)

#define OPSMITH_SIZED_HOOKS(bytes)                                 \
  OPSMITH_HOOK void __asan_load##bytes##_noabort(void* address) {  \
    OPSMITH_ACCESS(address, bytes, false);                         \
  }                                                                \
  OPSMITH_HOOK void __asan_store##bytes##_noabort(void* address) { \
    OPSMITH_ACCESS(address, bytes, true);                          \
  }

OPSMITH_SIZED_HOOKS(1)
OPSMITH_SIZED_HOOKS(2)
OPSMITH_SIZED_HOOKS(4)
OPSMITH_SIZED_HOOKS(8)
OPSMITH_SIZED_HOOKS(16)

OPSMITH_HOOK void __asan_loadN_noabort(void* address, long bytes) {
  OPSMITH_ACCESS(address, bytes, false);
}

OPSMITH_HOOK void __asan_storeN_noabort(void* address, long bytes) {
  OPSMITH_ACCESS(address, bytes, true);
}

OPSMITH_HOOK void* __asan_memmove(void* to, const void* from, unsigned long bytes) {
  if (bytes == 0) return to;
  OPSMITH_ACCESS(from, bytes, false);
  OPSMITH_ACCESS(to, bytes, true);
  return __builtin_memmove(to, from, bytes);
}

OPSMITH_HOOK void* __asan_memcpy(void* to, const void* from, unsigned long bytes) {
  return __asan_memmove(to, from, bytes);
}

OPSMITH_HOOK void* __asan_memset(void* to, int value, unsigned long bytes) {
  if (bytes == 0) return to;
  OPSMITH_ACCESS(to, bytes, true);
  return __builtin_memset(to, value, bytes);
}

OPSMITH_HOOK void __asan_handle_no_return() {}
OPSMITH_HOOK void __asan_before_dynamic_init(const void* /*module*/) {}
OPSMITH_HOOK void __asan_after_dynamic_init() {}

#define OPSMITH_UNDEFINED_HOOK(name, parameters, what)                                            \
  OPSMITH_HOOK void __ubsan_handle_##name parameters {                                            \
    if (auto* core = opsmith::device::current_core; core->undefined) core->undefined(core, what); \
  }

OPSMITH_UNDEFINED_HOOK(add_overflow, (void*, void*, void*), "a signed addition overflows")
OPSMITH_UNDEFINED_HOOK(sub_overflow, (void*, void*, void*), "a signed subtraction overflows")
OPSMITH_UNDEFINED_HOOK(mul_overflow, (void*, void*, void*), "a signed multiplication overflows")
OPSMITH_UNDEFINED_HOOK(negate_overflow, (void*, void*), "a signed negation overflows")
OPSMITH_UNDEFINED_HOOK(divrem_overflow, (void*, void*, void*),
                       "an integer division by zero, or one that overflows")
OPSMITH_UNDEFINED_HOOK(shift_out_of_bounds, (void*, void*, void*), "a shift by a negative or too large count")
OPSMITH_UNDEFINED_HOOK(out_of_bounds, (void*, void*), "an index outside its array")
OPSMITH_UNDEFINED_HOOK(missing_return, (void*), "a function ends without returning its value")
OPSMITH_UNDEFINED_HOOK(builtin_unreachable, (void*), "code marked unreachable is reached")

// NOLINTEND(bugprone-reserved-identifier)
