# The sources that the build writes: data that is compiled into the program, and TFLite's schema.

spillway_embed(spillway_readers readers built_in_workloads configs/networks/builtin/*.yaml)
spillway_embed(spillway_spec hw built_in_platforms configs/platforms/*.yaml)
spillway_embed(spillway_spec hw built_in_parts configs/parts/*.yaml)
spillway_embed(spillway_spec hw built_in_technologies configs/technologies/*.yaml)
spillway_embed(spillway_spec hw built_in_sram_tables configs/technologies/*.csv)
spillway_embed(spillway_rtl rtl rtl_sources rtl/dma/* rtl/psram/* rtl/npu/* rtl/harness/*)
spillway_embed(spillway_codegen codegen runtime_sources
  runtime/*/*.h runtime/*/*/*.h runtime/*/*/*/*.h)
spillway_embed(spillway_codegen codegen templates sim/codegen/templates/*.in)
spillway_embed(spillway_report report page_parts
  sim/report/page.* sim/run/run.js sim/run/scenario/scenario.js
  sim/sweep/review/*.js ${CHART_JS})

set(tflite_schema ${PROJECT_SOURCE_DIR}/workloads/readers/tflite/schema.fbs)
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/schema_generated.h
  COMMAND ${FLATC} --cpp --scoped-enums --reflect-types -o ${generated} ${tflite_schema}
  DEPENDS ${tflite_schema}
  VERBATIM)
target_sources(spillway_readers PRIVATE ${generated}/schema_generated.h)
target_include_directories(spillway_readers SYSTEM PRIVATE ${generated} ${FLATBUFFERS_INCLUDE_DIR})
