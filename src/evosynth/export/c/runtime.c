/* What cannot be derived from the operations' Python. A module takes only the paragraphs that it uses. */

typedef int64_t Word;

typedef Word Int;

typedef double Float;

typedef Word Bool;

typedef Word Char; /* a code point */

typedef Word Str; /* the place and length of its characters */

typedef Word Ints; /* the place and length of its items */

typedef Word Floats;

typedef Word Bools;

typedef Word Strs;

#ifndef EVOSYNTH_MAX_STEPS
#define EVOSYNTH_MAX_STEPS 10000000000
#endif

#ifndef EVOSYNTH_MAX_BYTES
#define EVOSYNTH_MAX_BYTES 1073741824
#endif

#ifndef EVOSYNTH_MAX_DEPTH
#define EVOSYNTH_MAX_DEPTH 1000
#endif

static _Thread_local jmp_buf rt_escape;

static _Thread_local int rt_status;

static _Thread_local Word rt_fuel;

static _Thread_local Word rt_depth;

static _Noreturn void rt_fail(int status)
{
    rt_status = status;
    longjmp(rt_escape, 1);
}

static void rt_require(bool condition)
{
    if (!condition) rt_fail(EVOSYNTH_RAISED);
}

static void rt_limit(bool condition)
{
    if (!condition) rt_fail(EVOSYNTH_BEYOND);
}

static void rt_step(void)
{
    rt_limit(--rt_fuel >= 0);
}

/* Recursion that never ends is stopped here, which a compiler does not see. */
#if __GNUC__ >= 12 || defined(__clang__)
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#endif
static void rt_enter(void)
{
    rt_step();
    rt_limit(++rt_depth <= EVOSYNTH_MAX_DEPTH);
}

static Word rt_leave(Word result)
{
    rt_depth--;
    return result;
}

static double rt_leave_float(double result)
{
    rt_depth--;
    return result;
}

/* Volatile, so that no variable of the work is inlined into the function that calls setjmp. */
static int rt_attempt(void (*volatile work)(void *), void *call)
{
    rt_fuel = EVOSYNTH_MAX_STEPS;
    rt_depth = 0;
    if (setjmp(rt_escape)) return rt_status;
    work(call);
    return EVOSYNTH_OK;
}

/* Strings and lists are runs of words here. An address counts bytes from its start. */
static _Thread_local Word *rt_memory;

static _Thread_local Word rt_top;

static _Thread_local Word rt_room;

#define RT_FULL (-1)

/* The blocks that the caller will own, unless the call fails. */
static _Thread_local struct { int count; void *blocks[64]; } rt_given;

static _Thread_local struct {
    int count;
    struct { const char *bytes; size_t size; Word text; } at[64];
} rt_literals;

/* A program has no side effects, so one that fills its memory starts again with more. */
static int rt_attempt_with_memory(void (*work)(void *), void *call)
{
    int status = RT_FULL;
    for (Word wanted = 8192; status == RT_FULL; wanted *= 8) {
        rt_room = wanted < EVOSYNTH_MAX_BYTES ? wanted : EVOSYNTH_MAX_BYTES;
        rt_memory = malloc((size_t)rt_room);
        if (!rt_memory) return EVOSYNTH_BEYOND;
        rt_top = rt_given.count = rt_literals.count = 0;
        status = rt_attempt(work, call);
        free(rt_memory);
        while (status != EVOSYNTH_OK && rt_given.count) free(rt_given.blocks[--rt_given.count]);
        if (status == RT_FULL && rt_room == EVOSYNTH_MAX_BYTES) return EVOSYNTH_BEYOND;
    }
    return status;
}

static Word *rt_pointer_at(Word address)
{
    return rt_memory + address / 8;
}

static Word rt_address(Word *pointer)
{
    return 8 * (Word)(pointer - rt_memory);
}

static Word *rt_advance(Word *pointer, Word count)
{
    return pointer + count;
}

static void rt_move(Word *target, Word *source, Word count)
{
    if (count > 0) memmove(target, source, (size_t)count * sizeof *target);
}

static Word *rt_allocate(Word count)
{
    rt_limit(count <= EV_MAX_LENGTH);
    ev_spend(count);
    if (8 * count > rt_room - rt_top) rt_fail(RT_FULL);
    rt_top += 8 * count;
    return rt_pointer_at(rt_top - 8 * count);
}

static double rt_as_float(Word word)
{
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

static Word rt_as_word(double number)
{
    Word word;
    memcpy(&word, &number, sizeof word);
    return word;
}

static Word rt_signed(uint64_t bits)
{
    return bits <= INT64_MAX ? (Word)bits : -(Word)~bits - 1;
}

static Word rt_shift_up(Word word, Word count)
{
    return rt_signed((uint64_t)word << count);
}

static Word rt_shift_down(Word word, Word count)
{
    return rt_signed((uint64_t)word >> count);
}

static Word rt_wrapping_add(Word a, Word b)
{
    return rt_signed((uint64_t)a + (uint64_t)b);
}

static Word rt_wrapping_multiply(Word a, Word b)
{
    return rt_signed((uint64_t)a * (uint64_t)b);
}

static ev_tuple_word_bool rt_add_with_overflow(Word a, Word b)
{
    const Word sum = rt_wrapping_add(a, b);
    return (ev_tuple_word_bool){sum, ((a ^ sum) & (b ^ sum)) < 0};
}

static ev_tuple_word_bool rt_subtract_with_overflow(Word a, Word b)
{
    const Word difference = rt_signed((uint64_t)a - (uint64_t)b);
    return (ev_tuple_word_bool){difference, ((a ^ b) & (a ^ difference)) < 0};
}

static ev_tuple_word_bool rt_multiply_with_overflow(Word a, Word b)
{
    const Word product = rt_wrapping_multiply(a, b);
    return (ev_tuple_word_bool){product, a == -1 ? b == INT64_MIN : a != 0 && product / a != b};
}

/* Python rounds a quotient down, and C towards zero. */
static Word rt_floor_divide(Word a, Word b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static Word rt_modulo(Word a, Word b)
{
    const Word rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static Word rt_abs(Word a)
{
    return a < 0 ? -a : a;
}

static Word rt_min(Word a, Word b)
{
    return b < a ? b : a;
}

static Word rt_max(Word a, Word b)
{
    return b > a ? b : a;
}

static double rt_min_float(double a, double b)
{
    return b < a ? b : a;
}

static double rt_max_float(double a, double b)
{
    return b > a ? b : a;
}

static double rt_fused_multiply_add(double a, double b, double c)
{
    return fma(a, b, c);
}

static Word rt_count_ones(Word word)
{
    Word count = 0;
    for (uint64_t bits = (uint64_t)word; bits; bits &= bits - 1) count++;
    return count;
}

static Word rt_leading_zeros(Word word)
{
    Word count = 64;
    for (uint64_t bits = (uint64_t)word; bits; bits >>= 1) count--;
    return count;
}

static Word rt_trailing_zeros(Word word)
{
    return rt_count_ones(~word & rt_wrapping_add(word, -1));
}

/* The class or the other case of a character. Beyond ASCII that would take Unicode's tables. */
static Word rt_look_up(Word c, Word column)
{
    if (c > 127) rt_fail(EVOSYNTH_NEEDS_UNICODE);
    if (column == EV_PROPERTIES) return EV_ASCII_PROPERTIES[c];
    if (column == EV_LOWER_FORM) return 'A' <= c && c <= 'Z' ? c + ('a' - 'A') : c;
    return 'a' <= c && c <= 'z' ? c - ('a' - 'A') : c;
}

static bool rt_next(Word *rest, Word *item)
{
    if (ev_length(*rest) == 0) return false;
    *item = ev_items(*rest)[0];
    *rest = ev_view(*rest, 1, ev_length(*rest) - 1);
    return true;
}

static bool rt_next_float(Word *rest, double *item)
{
    Word word = 0;
    if (!rt_next(rest, &word)) return false;
    *item = rt_as_float(word);
    return true;
}

static Word rt_within(Word word, Word lowest, Word highest)
{
    rt_limit(lowest <= word && word <= highest);
    return word;
}

static void rt_expect(bool condition)
{
    if (!condition) rt_fail(EVOSYNTH_BAD_INPUT);
}

static Word *rt_allocate_input(size_t count)
{
    rt_limit(count <= (size_t)EV_MAX_LENGTH);
    return rt_allocate((Word)count);
}

static Float rt_take_float(double number)
{
    rt_expect(isfinite(number));
    return number;
}

static Str rt_take_str(const char *bytes, size_t size)
{
    static const Word least[] = {0, 0x80, 0x800, 0x10000};
    Word *out = rt_allocate(0), count = 0;
    for (size_t place = 0; place < size; count++) {
        const int first = (unsigned char)bytes[place++];
        const size_t more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc0 ? 1 : 0;
        Word c = more ? first & (0x3f >> more) : first;
        rt_expect((first & 0xc0) != 0x80 && first < 0xf8 && more <= size - place);
        for (const size_t stop = place + more; place < stop; place++) {
            rt_expect((bytes[place] & 0xc0) == 0x80);
            c = (c << 6) | (bytes[place] & 0x3f);
        }
        rt_expect(least[more] <= c && c <= 0x10ffff);
        rt_limit(count < EV_MAX_LENGTH);
        *rt_allocate(1) = c;
    }
    return ev_handle(out, count);
}

static Ints rt_take_ints(const int64_t *items, size_t count)
{
    Word *out = rt_allocate_input(count);
    if (count) memcpy(out, items, count * sizeof *items);
    return ev_handle(out, (Word)count);
}

static Floats rt_take_floats(const double *items, size_t count)
{
    Word *out = rt_allocate_input(count);
    for (size_t index = 0; index < count; index++) out[index] = rt_as_word(rt_take_float(items[index]));
    return ev_handle(out, (Word)count);
}

static Bools rt_take_bools(const bool *items, size_t count)
{
    Word *out = rt_allocate_input(count);
    for (size_t index = 0; index < count; index++) out[index] = items[index];
    return ev_handle(out, (Word)count);
}

static Strs rt_take_strs(const char *const *items, const size_t *sizes, size_t count)
{
    Word *out = rt_allocate_input(count);
    for (size_t index = 0; index < count; index++) out[index] = rt_take_str(items[index], sizes[index]);
    return ev_handle(out, (Word)count);
}

/* A literal is decoded once in a call, not on each pass of a loop. */
static Str rt_literal(const char *bytes, size_t size)
{
    const int count = rt_literals.count;
    for (int index = 0; index < count; index++) {
        if (rt_literals.at[index].bytes == bytes && rt_literals.at[index].size == size) {
            return rt_literals.at[index].text;
        }
    }
    const Str text = rt_take_str(bytes, size);
    if ((size_t)count < sizeof rt_literals.at / sizeof *rt_literals.at) {
        rt_literals.at[count].bytes = bytes;
        rt_literals.at[count].size = size;
        rt_literals.at[rt_literals.count++].text = text;
    }
    return text;
}

#define STR(literal) rt_literal(literal, sizeof literal - 1)

static void *rt_block(Word size)
{
    rt_limit(size <= EVOSYNTH_MAX_BYTES);
    void *block = malloc((size_t)size + 1); /* an empty one is not null either */
    if (!block) rt_fail(EVOSYNTH_BEYOND);
    return rt_given.blocks[rt_given.count++] = block;
}

/* Write UTF-8 and a zero byte, unless `out` is null. Gives the size without the zero. */
static size_t rt_encode(Str text, char *out)
{
    size_t size = 0;
    for (Word c = 0; rt_next(&text, &c);) {
        const int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
        for (int place = 0; out && place <= more; place++) {
            const Word bits = c >> (6 * (more - place));
            const Word byte = place ? 0x80 | (bits & 0x3f) : more ? (0xff80 >> more) | bits : bits;
            ((unsigned char *)out)[size + (size_t)place] = (unsigned char)byte;
        }
        size += (size_t)more + 1;
    }
    if (out) out[size] = 0;
    return size;
}

static void rt_give_str(Str text, char **bytes, size_t *size)
{
    *bytes = rt_block((Word)rt_encode(text, NULL) + 1);
    *size = rt_encode(text, *bytes);
}

static void *rt_copy_out(Word list, size_t *count)
{
    *count = (size_t)ev_length(list);
    return memcpy(rt_block(8 * ev_length(list)), ev_items(list), 8 * *count);
}

static void rt_give_ints(Ints list, int64_t **items, size_t *count)
{
    *items = rt_copy_out(list, count);
}

static void rt_give_floats(Floats list, double **items, size_t *count)
{
    *items = rt_copy_out(list, count);
}

static void rt_give_bools(Bools list, bool **items, size_t *count)
{
    *count = (size_t)ev_length(list);
    *items = rt_block((Word)(*count * sizeof **items));
    for (size_t index = 0; index < *count; index++) (*items)[index] = ev_items(list)[index] != 0;
}

/* One block holds the pointers, then the sizes, then the text. */
static void rt_give_strs(Strs list, char ***items, size_t **sizes, size_t *count)
{
    *count = (size_t)ev_length(list);
    Word total = (Word)(*count * (sizeof **items + sizeof **sizes));
    for (size_t index = 0; index < *count; index++) {
        total += (Word)rt_encode(ev_items(list)[index], NULL) + 1;
        rt_limit(total <= EVOSYNTH_MAX_BYTES);
    }
    *items = rt_block(total);
    *sizes = (size_t *)(void *)(*items + *count);
    char *out = (char *)(*sizes + *count);
    for (size_t index = 0; index < *count; index++) {
        (*items)[index] = out;
        (*sizes)[index] = rt_encode(ev_items(list)[index], out);
        out += (*sizes)[index] + 1;
    }
}
