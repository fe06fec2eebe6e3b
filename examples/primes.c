#include <stdbool.h>
#include <stdint.h>

/* Evolved code may pass any value, so the narrow type keeps every call short. */
bool is_prime(uint16_t n) {
    for (int divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) return false;
    return n >= 2;
}
