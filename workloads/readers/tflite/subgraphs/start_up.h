// Reads the first values of a TFLite model's variables from the subgraphs that run at start-up.
#pragma once

#include "workloads/readers/tflite/file_model.h"

namespace spillway::readers::tflite_reader {

// Gives each variable the constant that start-up assigns to it. One whose first value start-up
// computes gets an `unsupported_reason`, since it can be planned but not run.
void give_first_values(const tfl::Model& model, const TfliteFile& file, const TensorTable& table,
                       GraphBuilder& builder);

}  // namespace spillway::readers::tflite_reader
