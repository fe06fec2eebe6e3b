/* Functions for the tests to link: one for each way of passing a value. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static uint64_t mixed(uint64_t state, uint64_t next) { return (state * 31 + next) % 1009; }

int32_t low_bits(int32_t x, uint8_t count) { return x & ((1 << count % 8) - 1); }

uint64_t spread(int64_t x) { return (uint64_t)x << 1; }

double blend(double x, float y, bool first) { return first ? x / 2 + y : x * y; }

bool is_odd(long x) { return x & 1; }

unsigned text_hash(const char *text, size_t count) {
    uint64_t state = text[count] == 0;
    for (size_t index = 0; index < count; index++) state = mixed(state, (unsigned char)text[index]);
    return state;
}

/* It overwrites its list, which the caller must never see. */
int64_t drain(int32_t *items, int count, int64_t seed) {
    uint64_t state = (uint64_t)seed % 7;
    for (int index = 0; index < count; index++) {
        state = mixed(state, (uint32_t)items[index]);
        items[index] = 0;
    }
    return state;
}

double last_kept(const double xs[], size_t count, const bool *kept, size_t kept_count) {
    double last = -1;
    for (size_t index = 0; index < count && index < kept_count; index++) last = kept[index] ? xs[index] : last;
    return last;
}
