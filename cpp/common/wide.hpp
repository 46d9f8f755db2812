#pragma once

// Compiles a function, and all that it calls, once more for AVX2, which is used where the processor
// has it. That brings no fused multiply-add, so every processor computes the same bits.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define SHADOWLAB_WIDE __attribute__((target_clones("avx2", "default"), flatten))
#else
#define SHADOWLAB_WIDE
#endif
