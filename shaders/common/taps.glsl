// EACH_TAP(i, count, statement) runs the statement for i = 0 .. count - 1, where count is constant.

#if UNROLL_TAPS
// This writes the first 32 turns out, which Mesa would not do for a loop that fetches. The taps'
// places then become constants, and a batch of biases fetches each fixed tap only once.
// GLSL refuses a constant index past an array's end even where it never runs.
#define EACH_TAP_1(i, n, count, statement) \
    if ((n) < (count)) { const int i = (n) < (count) ? (n) : 0; statement; }
#define EACH_TAP_4(i, n, count, statement) \
    EACH_TAP_1(i, n, count, statement) EACH_TAP_1(i, n + 1, count, statement) \
    EACH_TAP_1(i, n + 2, count, statement) EACH_TAP_1(i, n + 3, count, statement)
#define EACH_TAP_16(i, n, count, statement) \
    EACH_TAP_4(i, n, count, statement) EACH_TAP_4(i, n + 4, count, statement) \
    EACH_TAP_4(i, n + 8, count, statement) EACH_TAP_4(i, n + 12, count, statement)
#define EACH_TAP(i, count, statement) { \
    EACH_TAP_16(i, 0, count, statement) EACH_TAP_16(i, 16, count, statement) \
    if ((count) > 32) for (int i = 32; i < (count); ++i) statement; }
#else
#define EACH_TAP(i, count, statement) { for (int i = 0; i < (count); ++i) statement; }
#endif
