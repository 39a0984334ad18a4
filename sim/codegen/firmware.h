// Generates the files of a model's firmware from a checked plan. Nothing here touches the disk.
#pragma once

#include <string>
#include <vector>

#include "planner/firmware/sizes.h"
#include "planner/plan/plan.h"

namespace spillway::codegen {

struct Options {
  std::string name = "net";
  bool has_self_test = true;
  // The model and the flags with which `run` predicts this firmware. A profile prints them.
  Names request;
};

struct File {
  std::string path;  // It starts from the firmware's folder.
  std::string text;
};

struct Sizes {
  Bytes fast;
  Bytes slow;
  Bytes state;
  firmware::FlashSizes flash;
};

struct Firmware {
  std::string name;
  std::vector<File> files;
  Sizes sizes;
  Names kernels;
  int64_t calls = 0;  // In one inference, copies included.
  int64_t copies = 0;
  Names notices;
};

// The graph must be as the runtime `spillway` has prepared it, and the plan must fit.
Firmware generate(const Graph& graph, const Platform& platform, const Plan& plan,
                  const Options& options);

// One of the constant arrays, under its name in C.
struct DataArray {
  std::string symbol;
  std::string bytes;
};

// The same firmware in a form that is quick to build again. Each family of kernels is compiled
// alone, so other plans and models can reuse it, and the arrays are loaded as they are.
struct FirmwareParts {
  std::vector<File> files;
  std::vector<DataArray> arrays;  // The weights come first.
  Sizes sizes;
  std::vector<CommandId> call_commands;  // The command that each call of the table is part of.
};

// The model's name is `net`.
FirmwareParts generate_parts(const Graph& graph, const Platform& platform, const Plan& plan);

// The words in the first line of a generated file that say whose it is. A file that all the models
// in a folder share has no model's name.
std::string signature(const std::string& name);

std::string self_test_path(const std::string& name);

}  // namespace spillway::codegen
