/* Hands a layer that has no kernel to the application. A call has room for only three operands, so
 * each has a call of its own that notes where it lies. */
#ifndef SPW_CUSTOM_H
#define SPW_CUSTOM_H

#include "spw_call.h"

typedef struct {
  int32_t operand;
  int32_t view;
} spw_note_operand_t;

SPW_KERNEL(spw_note_operand) {
  const spw_note_operand_t *note = (const spw_note_operand_t *)call->parameters;
  call->state->operands[note->operand] = call->views[note->view].data;
}

SPW_KERNEL(spw_custom) {
  spw_state_t *state = call->state;
  const spw_hooks_t *hooks = state->hooks;
  state->status = hooks->custom != NULL
                      ? hooks->custom(hooks->context, call->layer, state->operands)
                      : SPW_NO_HOOK;
}

#endif
