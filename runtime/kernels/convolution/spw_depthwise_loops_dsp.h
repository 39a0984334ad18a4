/* The inner loops of spw_depthwise_dsp.h, which describes the group and the list that they read. */
#ifndef SPW_DEPTHWISE_LOOPS_DSP_H
#define SPW_DEPTHWISE_LOOPS_DSP_H

#include "spw_product_dsp.h"

#if SPW_DSP

/* In the first two loops, a group's four channels have an input channel each. */
enum { SPW_DSP_NINE_TAPS, SPW_DSP_ANY_TAPS, SPW_DSP_ONE_INPUT, SPW_DSP_TWO_INPUTS };

/* The assembly copies this to its stack, and knows the members by their offsets. */
typedef struct {
  uint32_t loop;    /*  0: one of the four above. */
  uint32_t channel; /*  4 */
  uint32_t zero;    /*  8 */
  uint32_t end;     /* 12: where the list ends. */
  uint32_t last;    /* 16: what r6 is for the last pair of taps. */
  uint32_t list;    /* 20 */
  uint32_t group;   /* 24 */
  uint32_t input;   /* 28: the first input channel. */
  uint32_t surplus; /* 32: 4 if the taps are odd in number. */
  uint32_t sums;    /* 36: if this is not 0, one pixel's sums go here, and no output is made. */
  /* The loop for nine taps widens each group itself, and goes on from `input` to the next. It stops
   * at a group with an unusual record, and stores that group's channel, or else -1, at `sums`. */
  uint32_t ending;  /* 40: the first channel of the last group. */
  uint32_t weights; /* 44 */
  uint32_t stride;  /* 48 */
  uint32_t records; /* 52 */
} spw_dsp_group_t;

/* r5 goes through the list, r6 points to the group, and r7 is the input channel. The sums are in r8
 * to r11. The code saves the registers itself, so that it works with a frame pointer. */
SPW_FUNCTION void spw_dsp_filter_group(const spw_dsp_group_t *group) {
  __asm__ volatile(SPW_DSP_REQUANTIZE
                   ".macro spw_four at, a, b, c, d\n"
                   "  ldr \\a, [r6, #\\at]\n"
                   "  ldr \\b, [r6, #\\at + 4]\n"
                   "  ldr \\c, [r6, #\\at + 8]\n"
                   "  ldr \\d, [r6, #\\at + 12]\n"
                   ".endm\n"

                   /* Adds pair \i of the taps. Each multiplication has one channel of both. */
                   ".macro spw_pair i\n"
                   "  ldr r0, [r5, #8 * \\i]\n"
                   "  ldr r1, [r5, #8 * \\i + 4]\n"
                   "  spw_four (16*\\i+16), r3, r4, r12, lr\n"
                   "  ldr r0, [r0, r7]\n"
                   "  ldr r1, [r1, r7]\n"
                   "  pkhbt r2, r0, r1, lsl #16\n"
                   "  pkhtb r1, r1, r0, asr #16\n"
                   "  sxtb16 r0, r2\n"
                   "  sxtb16 r2, r2, ror #8\n"
                   "  smlad r8, r0, r3, r8\n"
                   "  sxtb16 r0, r1\n"
                   "  smlad r9, r2, r4, r9\n"
                   "  sxtb16 r1, r1, ror #8\n"
                   "  smlad r10, r0, r12, r10\n"
                   "  smlad r11, r1, lr, r11\n"
                   ".endm\n"
                   ".macro spw_shared_pair i\n"
                   "  ldr r0, [r5]\n"
                   "  ldr r1, [r5, #4]\n"
                   "  spw_four 16, r3, r4, r12, lr\n"
                   "  ldrsb r0, [r0, r7]\n"
                   "  ldrsb r1, [r1, r7]\n"
                   "  pkhbt r0, r0, r1, lsl #16\n"
                   "  smlad r8, r0, r3, r8\n"
                   "  smlad r9, r0, r4, r9\n"
                   "  smlad r10, r0, r12, r10\n"
                   "  smlad r11, r0, lr, r11\n"
                   ".endm\n"
                   ".macro spw_doubled_pair i\n"
                   "  ldr r0, [r5]\n"
                   "  ldr r1, [r5, #4]\n"
                   "  spw_four 16, r3, r4, r12, lr\n"
                   "  ldrh r0, [r0, r7]\n"
                   "  ldrh r1, [r1, r7]\n"
                   "  pkhbt r0, r0, r1, lsl #16\n"
                   "  sxtb16 r1, r0\n"
                   "  sxtb16 r0, r0, ror #8\n"
                   "  smlad r8, r1, r3, r8\n"
                   "  smlad r9, r1, r4, r9\n"
                   "  smlad r10, r0, r12, r10\n"
                   "  smlad r11, r0, lr, r11\n"
                   ".endm\n"

                   /* Stores a pixel, and finds whether it is the last. */
                   ".macro spw_results output, factors, channel\n"
                   "  ldr r0, [r5, #\\output]\n"
                   "  ldr r2, [sp, #8]\n"
                   "  spw_four \\factors, r3, r4, r12, lr\n"
                   "  add r0, \\channel\n"
                   "  spw_requantize r8, r3, r4, r2, r0, 0\n"
                   "  spw_requantize r9, r12, lr, r2, r0, 1\n"
                   "  spw_four (\\factors+16), r3, r4, r12, lr\n"
                   "  ldr r1, [sp, #12]\n"
                   "  spw_requantize r10, r3, r4, r2, r0, 2\n"
                   "  spw_requantize r11, r12, lr, r2, r0, 3\n"
                   "  adds r5, #\\output + 4\n"
                   "  cmp r5, r1\n"
                   ".endm\n"

                   /* An odd last tap is paired with the pixel's output, whose weight is zero. */
                   ".macro spw_any_window pair\n"
                   "10:\n"
                   "  ldr r6, [sp, #24]\n"
                   "  spw_four 0, r8, r9, r10, r11\n"
                   "11:\n"
                   "  ldr r2, [sp, #16]\n"
                   "  cmp r6, r2\n"
                   "  \\pair 0\n"
                   "  add r5, r5, #8\n"
                   "  add r6, r6, #16\n"
                   "  bne 11b\n"
                   "  ldr r0, [sp, #36]\n"
                   "  ldr r1, [sp, #32]\n"
                   "  cmp r0, #0\n"
                   "  bne 98f\n"
                   "  subs r5, r5, r1\n"
                   "  ldr r1, [sp, #4]\n"
                   "  spw_results 0, 16, r1\n"
                   "  bne 10b\n"
                   "  b 99f\n"
                   ".endm\n"

                   /* Widens two taps. r0 points to the first, r1 is the stride, and r5 goes through
                      the group. */
                   ".macro spw_widen_pair\n"
                   "  ldr r2, [r0]\n"
                   "  ldr r3, [r0, r1]\n"
                   "  add r0, r0, r1, lsl #1\n"
                   "  pkhtb r4, r3, r2, asr #16\n"
                   "  pkhbt r3, r2, r3, lsl #16\n"
                   "  sxtb16 r2, r3\n"
                   "  sxtb16 r3, r3, ror #8\n"
                   "  sxtb16 r8, r4, ror #8\n"
                   "  sxtb16 r4, r4\n"
                   "  stm r5!, {r2-r4, r8}\n"
                   ".endm\n"

                   "  push {r4-r11, lr}\n"
                   "  mov r0, %0\n"
                   "  ldm r0, {r0-r12, lr}\n"
                   "  push {r0-r12, lr}\n"
                   "  cmp r0, #1\n"
                   "  beq 91f\n"
                   "  bgt 92f\n"
                   /* Nine taps. Each record is a bias, a fraction and an exponent. */
                   "89:\n"
                   "  ldr r0, [sp, #52]\n"
                   "  add r1, r7, r7, lsl #1\n"
                   "  add r0, r0, r1, lsl #2\n"
                   "  ldm r0, {r0-r5, r8-r12, lr}\n"
                   "  stm r6, {r0, r3, r8, r11}\n"
                   "  bic r0, r2, r1\n"
                   "  bic r3, r5, r4\n"
                   "  bic r8, r10, r9\n"
                   "  bic r11, lr, r12\n"
                   "  ands r0, r3\n"
                   "  and r0, r0, r8\n"
                   "  tst r0, r11\n"
                   "  bpl 97f\n"
                   "  .irp fraction, r1, r4, r9, r12\n"
                   "    lsl \\fraction, \\fraction, #1\n"
                   "  .endr\n"
                   "  .irp exponent, r2, r5, r10, lr\n"
                   "    rsb \\exponent, \\exponent, #0\n"
                   "  .endr\n"
                   "  add r0, r6, #88\n"
                   "  stm r0, {r1, r2, r4, r5, r9, r10, r12, lr}\n"
                   "  ldrd r0, r1, [sp, #44]\n"
                   "  add r5, r6, #16\n"
                   "  add r0, r7\n"
                   "  .rept 4\n"
                   "    spw_widen_pair\n"
                   "  .endr\n"
                   "  ldr r3, [r0]\n"
                   "  sxtb16 r2, r3\n"
                   "  sxtb16 r3, r3, ror #8\n"
                   "  strd r2, r3, [r5]\n"
                   "  ldr r5, [sp, #20]\n"
                   "90:\n"
                   "  spw_four 0, r8, r9, r10, r11\n"
                   "  spw_pair 0\n"
                   "  spw_pair 1\n"
                   "  spw_pair 2\n"
                   "  spw_pair 3\n"
                   "  ldr r0, [r5, #32]\n"
                   "  ldr r3, [r6, #80]\n"
                   "  ldr r4, [r6, #84]\n"
                   "  ldr r0, [r0, r7]\n"
                   "  sxtb16 r1, r0\n"
                   "  sxtb16 r0, r0, ror #8\n"
                   "  smlabb r8, r1, r3, r8\n"
                   "  smlabb r9, r0, r4, r9\n"
                   "  smlatt r10, r1, r3, r10\n"
                   "  smlatt r11, r0, r4, r11\n"
                   "  spw_results 36, 88, r7\n"
                   "  bne 90b\n"
                   /* A last group that would be short overlaps the one before. */
                   "  ldr r0, [sp, #40]\n"
                   "  adds r7, #4\n"
                   "  cmp r7, r0\n"
                   "  ble 89b\n"
                   "  subs r1, r7, r0\n"
                   "  mov r7, r0\n"
                   "  cmp r1, #4\n"
                   "  bne 89b\n"
                   "  mvn r7, #0\n"
                   "97:\n"
                   "  ldr r0, [sp, #36]\n"
                   "  str r7, [r0]\n"
                   "  b 99f\n"
                   "91: spw_any_window spw_pair\n"
                   "92:\n"
                   "  cmp r0, #2\n"
                   "  bne 93f\n"
                   "  spw_any_window spw_shared_pair\n"
                   "93: spw_any_window spw_doubled_pair\n"
                   "98:\n"
                   "  stm r0, {r8-r11}\n"
                   "99:\n"
                   "  add sp, #56\n"
                   "  pop {r4-r11, lr}\n"
                   ".irp name, spw_requantize, spw_four, spw_pair, spw_shared_pair, spw_results, "
                   "spw_any_window, spw_widen_pair, spw_doubled_pair\n"
                   "  .purgem \\name\n"
                   ".endr\n"
                   : "+r"(group)
                   :
                   : "r1", "r2", "r3", "r12", "cc", "memory");
}

#endif
#endif
