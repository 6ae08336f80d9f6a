/* The caller's inputs, as the encoder takes them. */
#ifndef API_INPUTS_H
#define API_INPUTS_H

#include "encode/input.h"
#include "shapeseek/inputs.h"

/* Checks `given` too. */
ssk_status input_from_caller(const ssk_input *given, encode_input *taken);

#endif
