/* A pass for the DSP extension. It multiplies two filters by three pixels at a time, which takes
 * all 14 registers. The pixels are widened to 16 bits once, into the scratch, and the weights as
 * they are loaded. Two pixels go likewise, and a single one needs no scratch. */
#ifndef SPW_MULTIPLY_DSP_H
#define SPW_MULTIPLY_DSP_H

#include "spw_multiply_portable.h"
#include "spw_product_dsp.h"

#if SPW_DSP

/* The loop takes four steps in a turn, and a step takes four bytes of each filter. If the steps do
 * not fill the turns, the first turn skips some, and the addresses start that much lower. The
 * assembly copies all but `pixels` to its stack, and knows the members by their offsets. */
typedef struct {
  uint32_t record;     /*  0 */
  uint32_t extras;     /*  4: the bytes after the last whole step, plus 4 for partial sums. */
  uint32_t channels;   /*  8 */
  uint32_t zero;       /* 12 */
  uint32_t outputs[3]; /* 16 */
  uint32_t filter;     /* 28 */
  uint32_t stride;     /* 32 */
  uint32_t skipped;    /* 36 */
  uint32_t inputs;     /* 40 */
  uint32_t last_turn;  /* 44: where the inputs of the last turn start. */
  uint32_t tail;       /* 48: a single pixel's last step. */
  uint32_t pixels;     /* 52 */
} spw_dsp_block_t;

/* In the loop, r5 and r6 point to the filters and r7 to the inputs. The first filter's sums are in
 * r8 to r10, and the second's in r11, r12 and lr. The code saves the registers itself, so that it
 * works at any level of optimisation and with a frame pointer. Loads go side by side, where each
 * after the first takes one cycle. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
SPW_FUNCTION void spw_dsp_multiply_block(const spw_dsp_block_t *block) {
  __asm__ volatile(
      SPW_DSP_REQUANTIZE
      ".macro spw_both first, second, a, b, x\n"
      "  smlad \\first, \\a, \\x, \\first\n"
      "  smlad \\second, \\b, \\x, \\second\n"
      ".endm\n"

      /* Step \i of a turn, for \n pixels. The fourth also finds whether the turn is the last. */
      ".macro spw_step n, i\n"
      "  ldr r0, [r5, #4 * \\i]\n"
      "  ldr r1, [r6, #4 * \\i]\n"
      "  .if \\n == 1\n"
      "    ldr r4, [r7, #4 * \\i]\n"
      "  .else\n"
      "    ldr r4, [r7, #8 * \\n * \\i]\n"
      "  .endif\n"
      "  .if \\n == 2\n"
      "    ldr r3, [r7, #16 * \\i + 8]\n"
      "  .endif\n"
      "  .if \\i == 3\n"
      "    ldr r2, [sp, #44]\n"
      "    cmp r7, r2\n"
      "  .endif\n"
      "  sxtb16 r2, r0\n"
      "  sxtb16 r0, r0, ror #8\n"
      "  .if \\n == 1\n"
      "    sxtb16 r3, r4\n"
      "    sxtb16 r4, r4, ror #8\n"
      "    smlad r8, r2, r3, r8\n"
      "    sxtb16 r2, r1\n"
      "    sxtb16 r1, r1, ror #8\n"
      "    smlad r11, r2, r3, r11\n"
      "    spw_both r8, r11, r0, r1, r4\n"
      "  .elseif \\n == 2\n"
      "    spw_both r8, r9, r4, r3, r2\n"
      "    sxtb16 r2, r1\n"
      "    sxtb16 r1, r1, ror #8\n"
      "    spw_both r11, r12, r4, r3, r2\n"
      "    ldr r2, [r7, #16 * \\i + 4]\n"
      "    ldr r3, [r7, #16 * \\i + 12]\n"
      "    spw_both r8, r11, r0, r1, r2\n"
      "    spw_both r9, r12, r0, r1, r3\n"
      "  .else\n"
      "    sxtb16 r3, r1\n"
      "    spw_both r8, r11, r2, r3, r4\n"
      "    ldr r4, [r7, #24 * \\i + 8]\n"
      "    sxtb16 r1, r1, ror #8\n"
      "    spw_both r9, r12, r2, r3, r4\n"
      "    ldr r4, [r7, #24 * \\i + 16]\n"
      "    spw_both r10, lr, r2, r3, r4\n"
      "    ldr r2, [r7, #24 * \\i + 4]\n"
      "    ldr r3, [r7, #24 * \\i + 12]\n"
      "    ldr r4, [r7, #24 * \\i + 20]\n"
      "    spw_both r8, r11, r0, r1, r2\n"
      "    spw_both r9, r12, r0, r1, r3\n"
      "    spw_both r10, lr, r0, r1, r4\n"
      "  .endif\n"
      ".endm\n"

      /* Applies a macro to one filter's sum and output pointer for each pixel. */
      ".macro spw_each n, action, at, a, b, c\n"
      "  \\action \\a, r5, \\at\n"
      "  .if \\n > 1\n"
      "    \\action \\b, r6, \\at\n"
      "  .endif\n"
      "  .if \\n > 2\n"
      "    \\action \\c, r7, \\at\n"
      "  .endif\n"
      ".endm\n"
      ".macro spw_store v, to, at\n"
      "  spw_requantize \\v, r1, r2, r4, \\to, \\at\n"
      ".endm\n"
      ".macro spw_add v, to, at\n"
      "  ldr r1, [\\to, #\\at]\n"
      "  add r1, \\v\n"
      "  str r1, [\\to, #\\at]\n"
      ".endm\n"
      ".macro spw_advance v, to, at\n"
      "  adds \\to, #\\at\n"
      "  str \\to, [sp, #\\v]\n"
      ".endm\n"
      ".macro spw_negate v, to, at\n"
      "  rsb \\v, \\v, #0\n"
      ".endm\n"
      ".macro spw_raise v, to, at\n"
      "  lsl \\v, \\v, r2\n"
      "  smmlar \\v, \\v, r1, \\v\n"
      "  qadd \\v, \\v, \\v\n"
      "  ssat \\v, #16, \\v\n"
      ".endm\n"

      /* Stores filter \i's outputs. Nearly all records have a positive fraction and a negative
       * exponent, and then both r1 and r2 are negative. */
      ".macro spw_results n, i, a, b, c\n"
      "  ldrd r1, r2, [r0, #12 * \\i + 4]\n"
      "  lsls r1, r1, #1\n"
      "  tst r1, r2\n"
      "  bpl 3\\i\\()f\n"
      "4\\i:\n"
      "  negs r2, r2\n"
      "  spw_each \\n, spw_store, \\i, \\a, \\b, \\c\n"
      ".endm\n"
      /* Brings any other record to that form. A negative fraction passes its sign to the sums. A
       * shift to the left is done here, and leaves twice the result for a factor of a half. */
      ".macro spw_unusual n, i, a, b, c\n"
      "3\\i:\n"
      "  bcc 39f\n"
      "  negs r1, r1\n"
      "  spw_each \\n, spw_negate, 0, \\a, \\b, \\c\n"
      "39:\n"
      "  cmp r2, #0\n"
      "  blt 4\\i\\()b\n"
      "  spw_each \\n, spw_raise, 0, \\a, \\b, \\c\n"
      "  movs r1, #0\n"
      "  subs r2, r1, #1\n"
      "  b 4\\i\\()b\n"
      ".endm\n"

      /* All the filters, for \n pixels. r0 is the record, and r3 counts the filters to come. */
      ".macro spw_filters n\n"
      "10:\n"
      "  ldr r5, [sp, #28]\n"
      "  ldr r2, [sp, #32]\n"
      "  ldr r1, [sp, #36]\n"
      "  ldr r7, [sp, #40]\n"
      "  ldr r8, [r0]\n"
      /* A last filter with no partner is multiplied twice. */
      "  cmp r3, #1\n"
      "  itte ne\n"
      "  ldrne r11, [r0, #12]\n"
      "  addne r6, r5, r2\n"
      "  moveq r6, r5\n"
      "  add r2, r6\n"
      "  str r2, [sp, #28]\n"
      "  .if \\n > 1\n"
      "    mov r9, r8\n"
      "    mov r12, r11\n"
      "  .endif\n"
      "  .if \\n > 2\n"
      "    mov r10, r8\n"
      "    mov lr, r11\n"
      "  .endif\n"
      "  tbb [pc, r1]\n"
      "11:\n"
      "  .byte (20f - 11b) / 2, (21f - 11b) / 2, (22f - 11b) / 2, (23f - 11b) / 2\n"
      "20: spw_step \\n, 0\n"
      "21: spw_step \\n, 1\n"
      "22: spw_step \\n, 2\n"
      "23: spw_step \\n, 3\n"
      "  add r5, r5, #16\n"
      "  add r6, r6, #16\n"
      "  .if \\n == 1\n"
      "    add r7, r7, #16\n"
      "  .else\n"
      "    add r7, r7, #32 * \\n\n"
      "  .endif\n"
      "  bne 20b\n"
      "  ldr r1, [sp, #4]\n"
      "  cmp r1, #0\n"
      "  bne 13f\n"
      "12:\n"
      "  ldm sp, {r0, r1, r3-r7}\n"
      "  spw_results \\n, 0, r8, r9, r10\n"
      "  subs r3, #2\n"
      "  bmi 99f\n"
      "  spw_results \\n, 1, r11, r12, lr\n"
      "  spw_each \\n, spw_advance, 2, 16, 20, 24\n"
      "  adds r0, #24\n"
      "  str r0, [sp]\n"
      "  str r3, [sp, #8]\n"
      "  cmp r3, #0\n"
      "  bne 10b\n"
      "  b 99f\n"
      "  spw_unusual \\n, 0, r8, r9, r10\n"
      "  spw_unusual \\n, 1, r11, r12, lr\n"
      /* The last step overlaps the one before, so that it reads nothing past a filter. */
      "13:\n"
      "  ands r1, r1, #3\n"
      "  beq 14f\n"
      "  subs r1, #4\n"
      "  add r5, r1\n"
      "  add r6, r1\n"
      "  .if \\n == 1\n"
      "    add r7, sp, #48\n"
      "  .endif\n"
      "  spw_step \\n, 0\n"
      "  ldr r1, [sp, #4]\n"
      "  cmp r1, #4\n"
      "  blt 12b\n"
      "14:\n"
      "  ldm sp, {r0, r1, r3-r7}\n"
      "  spw_each \\n, spw_add, 0, r8, r9, r10\n"
      "  subs r3, #2\n"
      "  bmi 99f\n"
      "  spw_each \\n, spw_add, 4, r11, r12, lr\n"
      "  spw_each \\n, spw_advance, 8, 16, 20, 24\n"
      "  str r3, [sp, #8]\n"
      "  cmp r3, #0\n"
      "  bne 10b\n"
      "  b 99f\n"
      ".endm\n"

      "  push {r4-r11, lr}\n"
      "  mov r0, %0\n"
      "  ldr r1, [r0, #52]\n"
      "  ldm r0, {r0, r2-r12, lr}\n"
      "  push {r0, r2-r12, lr}\n"
      "  cmp r1, #2\n"
      "  blt 91f\n"
      "  beq 92f\n"
      "  spw_filters 3\n"
      "92: spw_filters 2\n"
      "91: spw_filters 1\n"
      "99:\n"
      "  add sp, #52\n"
      "  pop {r4-r11, lr}\n"
      ".irp name, spw_requantize, spw_both, spw_step, spw_each, spw_store, spw_add, spw_advance, "
      "spw_negate, spw_raise, spw_results, spw_unusual, spw_filters\n"
      "  .purgem \\name\n"
      ".endr\n"
      : "+r"(block)
      :
      : "r1", "r2", "r3", "r12", "cc", "memory");
}
#pragma GCC diagnostic pop

/* The last four inputs, with zeros for those that whole steps have already taken. */
SPW_INLINE uint32_t spw_dsp_tail(const int8_t *inputs, int32_t depth) {
  return spw_dsp_load(inputs + depth - 4) & UINT32_MAX << (-8 * depth & 31);
}

SPW_INLINE void spw_dsp_widen_word(uint32_t word, spw_dsp_word_t *to) {
  to[0] = spw_dsp_even(word);
  to[1] = spw_dsp_odd(word);
}

/* The pixels take turns in the scratch, a step at a time, so each one's lie `stride` words apart.
 */
SPW_INLINE void spw_dsp_widen(const int8_t *inputs, int32_t depth, spw_dsp_word_t *to,
                              int32_t stride) {
  const int8_t *at = inputs;
  int32_t left = depth;
  /* The empty assembly hides the counters from GCC, which would work out their last values anew. */
  for (; left >= 16 && stride == 6; left -= 16, at += 16, to += 24) {
    const uint32_t first = spw_dsp_load(at);
    const uint32_t second = spw_dsp_load(at + 4);
    const uint32_t third = spw_dsp_load(at + 8);
    const uint32_t fourth = spw_dsp_load(at + 12);
    spw_dsp_widen_word(first, to);
    spw_dsp_widen_word(second, to + 6);
    spw_dsp_widen_word(third, to + 12);
    spw_dsp_widen_word(fourth, to + 18);
    __asm__("" : "+r"(left), "+r"(at), "+r"(to));
  }
  for (; left >= 4; left -= 4, at += 4, to += stride) {
    spw_dsp_widen_word(spw_dsp_load(at), to);
    __asm__("" : "+r"(left), "+r"(to));
  }
  if (left != 0) {
    spw_dsp_widen_word(spw_dsp_tail(inputs, depth), to);
  }
}

/* Tells the block where its inputs are, given the bytes that each step takes of them. */
SPW_INLINE void spw_dsp_set_inputs(spw_dsp_block_t *block, const void *inputs, int32_t depth,
                                   uint32_t step) {
  block->inputs = spw_dsp_address(inputs) - block->skipped * step;
  block->last_turn = spw_dsp_address(inputs) + (uint32_t)((depth >> 2) - 4) * step;
}

SPW_FUNCTION void spw_multiply_dsp(const spw_pass_t *pass) {
  static const spw_record_t no_biases[2] = {{0, {0, 0}}, {0, {0, 0}}};
  const spw_call_t *call = pass->call;
  const spw_view_t *output = &call->views[0];
  const int32_t depth = pass->depth;
  const int32_t element = pass->accumulates ? 4 : 1;
  const spw_view_t *input = &call->views[1];
  const spw_gather_t gather = pass->gather;
  /* A window is gathered at the start of the scratch, and the widened pixels come after it. */
  spw_dsp_word_t *const widened =
      (spw_dsp_word_t *)call->scratch + (gather != NULL ? (depth + 3) >> 2 : 0);
  int32_t left = call->rows * call->columns;
  int32_t row = 0;
  int32_t column = 0;
  uint32_t output_row = spw_dsp_address(output->data + pass->first * element);
  const int8_t *input_row = input->data;
  spw_dsp_block_t block;

  if (depth < 4 || output->channel_stride > element) {
    spw_multiply_portable(pass);
    return;
  }
  block.record =
      spw_dsp_address(pass->accumulates ? no_biases : spw_records_of(call) + pass->first);
  block.extras = (uint32_t)((depth & 3) + (element & 4));
  block.channels = (uint32_t)pass->channels;
  block.zero = (uint32_t)spw_product_of(call)->output_zero;
  block.skipped = (uint32_t) - (depth >> 2) & 3;
  block.filter = spw_dsp_address(pass->filters) - 4 * block.skipped;
  block.stride = (uint32_t)call->views[2].channel_stride;
  block.pixels = 0;
  do {
    /* Two and two are quicker than three and one. */
    const int32_t pixels = left == 4 ? 2 : spw_min(left, 3);
    spw_dsp_word_t *to = widened;
    uint32_t *place = block.outputs;
    if ((uint32_t)pixels != block.pixels) {
      block.pixels = (uint32_t)pixels;
      spw_dsp_set_inputs(&block, widened, depth, 8 * (uint32_t)pixels);
    }
    left -= pixels;
    do {
      const int8_t *inputs;
      if (column == call->columns) {
        column = 0;
        ++row;
        output_row = spw_dsp_address(spw_row(output, row) + pass->first * element);
        input_row = gather == NULL ? spw_row(input, row) : NULL;
      }
      *place++ = output_row + (uint32_t)(column * output->column_stride);
      inputs = gather == NULL ? input_row + column * input->column_stride
                              : gather(pass, row, column, (int8_t *)call->scratch);
      ++column;
      if (pixels == 1) {
        block.tail = spw_dsp_tail(inputs, depth);
        spw_dsp_set_inputs(&block, inputs, depth, 4);
        break;
      }
      spw_dsp_widen(inputs, depth, to, 2 * pixels);
      to += 2;
    } while (place != block.outputs + pixels);
    spw_dsp_multiply_block(&block);
  } while (left != 0);
  if (!pass->accumulates) {
    spw_dsp_clamp(call, pass->first, pass->channels);
  }
}

#endif
#endif
