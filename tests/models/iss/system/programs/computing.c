/* Ordinary C of many sorts. Each part prints a digest of all that it has worked out. */
#include <arm_acle.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"

void try_exceptions(void);

static volatile uint32_t seed = 1;
static uint32_t digest;

static uint32_t next(void) {
  static const uint32_t edges[] = {0, 1, 0xFFFFFFFF, 0x80000000, 0x7FFFFFFF, 0x8000, 0x7FFF8000};
  uint32_t x = seed;
  x ^= x << 13;
  x ^= x >> 17;
  seed = x ^= x << 5;
  return x % 8 == 0 ? edges[x / 8 % 7] : x >> (x % 3 == 0 ? x / 3 % 32 : 0);
}

static NOINLINE void mix(uint32_t value) {
  digest = ((digest << 5 | digest >> 27) ^ value) * 16777619;
}

static NOINLINE void mix64(uint64_t value) {
  mix(value);
  mix(value >> 32);
}

static NOINLINE void mix_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  mix(bits);
}

static NOINLINE void mix_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  mix64(bits);
}

static void integers(void) {
  const uint32_t a = next(), b = next(), n = next() % 32;
  const int32_t x = a, y = b;
  mix(a * b - n + (a << n) + (a >> n) + (x >> n) + (a & ~b) + (a | ~b));
  mix(b ? a / b + a % b : 0);
  mix(y && y != -1 ? (uint32_t)(x / y) + x % y : 0);
  mix(x / 7 + a / 10 + x % 16);
  mix((x < y) + 2 * (a < b) + 4 * (x >= 0) + (x > 127 ? 127 : x < -128 ? -128 : x));
  mix((int8_t)a + (uint16_t)b + (int16_t)(a >> 8) * (int16_t)b);
  mix(__builtin_bswap32(a) + __builtin_bswap16(b) + __builtin_popcount(a));
  mix(a ? __builtin_clz(a) + __builtin_ctz(a) : 0);
  int32_t result;
  mix(__builtin_add_overflow(x, y, &result) + 2 * __builtin_mul_overflow(x, y, &result));
  static volatile struct __attribute__((packed)) {
    signed small : 5;
    unsigned middle : 11;
    uint8_t byte;
    uint32_t word;
    int16_t half;
  } fields;
  fields.small = a, fields.middle = b, fields.word = a, fields.half = b;
  mix(fields.small + fields.middle + fields.word + fields.half);
  static uint32_t shared;
  mix(__atomic_fetch_add(&shared, a, __ATOMIC_SEQ_CST));
}

static void long_integers(void) {
  const uint64_t high = next(), a = high << 32 | next(), b = a * next() >> 20;
  const int64_t x = a, y = b;
  const int n = next() % 64;
  mix64(a * b + (a << n) - (a >> n) + (x >> n) + (x < y) + (a < b));
  mix64(b ? a / b + a % b + x / y + x % y : 0);
  mix64((int64_t)(int32_t)a * (int32_t)b + (uint64_t)(uint32_t)a * (uint32_t)b + a);
}

static void floats(void) {
  const float a = (int32_t)next() / 65536.0f, b = (float)next() * 1e-7f, c = (int16_t)next();
  const float results[] = {a + b,          a * b - c, a / b,     sqrtf(b),     fmaf(a, b, c),
                           fabsf(a),       floorf(a), roundf(a), fminf(a, c),  sinf(a),
                           expf(a / 1e3f), logf(b),   tanhf(a),  powf(b, .3f), a * 1e-38f * 1e-5f};
  for (unsigned i = 0; i < sizeof results / sizeof *results; ++i) {
    mix_float(results[i]);
  }
  mix((int32_t)a + (uint32_t)b + (a < c) + 2 * (a / b >= c) + lrintf(a));
  mix64((int64_t)(a * 1e9f));
  const double x = a, y = b + 1e-3;
  mix_double(x * y + x / y - sqrt(y));
  mix_double(cos(x) + atan2(x, y));
  mix_float(x / 3);
}

static int compare(const void* a, const void* b) {
  return *(const char*)a - *(const char*)b;
}

static void strings(void) {
  char text[96], *copy = calloc(1, 128);
  const int32_t number = next();
  const int length = snprintf(text, sizeof text, "%ld %#lx %-6s|%.7g", (long)number,
                              (unsigned long)next(), "abc", number / 1e3);
  memcpy(copy + next() % 4, text, length);
  memmove(copy + 5, copy + 2, length);
  mix(strtol(text, 0, 10) + strlen(copy) + (strcmp(copy, text) > 0) + (strchr(text, '|') - text));
  mix_double(strtod(strchr(text, '|') + 1, 0));
  qsort(text, length, 1, compare);
  for (int i = 0; i < length; ++i) {
    mix(text[i] + copy[i]);
  }
  free(copy);
}

static jmp_buf escape;

static NOINLINE uint32_t descend(int depth) {
  volatile char room[depth + 1];
  room[depth] = depth;
  if (depth == 0 && next() % 2) {
    longjmp(escape, 1 + next() % 9);
  }
  return depth == 0 ? 1 : descend(depth - 1) * 3 + room[depth];
}

static NOINLINE double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) {
    total += va_arg(list, int);
    total *= va_arg(list, double);
  }
  va_end(list);
  return total;
}

static void control(void) {
  const uint32_t a = next();
  switch (next() % 9) {
    case 0:
      mix(a + 1);
      break;
    case 1:
      mix64(a); /* It falls through. */
    case 2:
      mix(a * 3);
      break;
    case 3:
      mix_float(a);
      break;
    case 4:
      mix(next());
      break;
    case 5:
      mix_double(sum(3, 1, 2.5, (int)a, 0.5, 4, 1e3));
      break;
    case 7:
      return;
    default:
      mix(~a);
  }
  switch (setjmp(escape)) {
    case 0:
      mix(descend(next() % 12));
      break;
    case 3:
      mix(3);
      break;
    default:
      mix(99);
  }
}

static void dsp(void) {
  const int32_t a = next(), b = next(), c = next();
  mix(__smlad(a, b, c));
  mix(__smusdx(a, b));
  mix64(__smlald(a, b, (int64_t)c << 20));
  mix(__qadd(a, b) ^ __qsub16(a, b) ^ __uqadd8(a, c) ^ __shadd16(b, c));
  mix(__sxtab16(a, b) ^ __uxtb16(c) ^ __usada8(a, b, c));
  mix(__ssat(a, 8) ^ __usat(b, 12) ^ __ssat16(c, 9) ^ __smlawb(a, b, c));
  uint32_t larger;
  __asm__("usub8 %0, %1, %2\n sel %0, %1, %2" : "=&r"(larger) : "r"(a), "r"(b) : "cc");
  mix(larger);
}

int main(void) {
  static const struct {
    const char* name;
    void (*run)(void);
  } parts[] = {{"integers", integers}, {"long integers", long_integers},
               {"floats", floats},     {"strings", strings},
               {"control", control},   {"dsp", dsp}};
  for (unsigned part = 0; part < sizeof parts / sizeof *parts; ++part) {
    for (int round = 0; round < 100; ++round) {
      parts[part].run();
    }
    printf("%s: %08lx\n", parts[part].name, (unsigned long)digest);
  }
  printf("%d %.3f %e %s\n", -42, 3.14159, 6.02e23, "text");
  try_exceptions();
  return 42;
}
