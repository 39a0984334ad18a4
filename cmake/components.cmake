# The components of spillway, from the bottom up. Each is a library of all the sources under its
# FOLDERS, in one NAMESPACE within `spillway`. It may include the components that it USES, and those
# that they use in turn. scripts/check_layout.py holds the sources to this table.

spillway_component(support FOLDERS support
  EXPOSES fmt::fmt nlohmann_json::nlohmann_json cereal::cereal
  LINKS PkgConfig::YamlCpp PkgConfig::Lz4 PkgConfig::XxHash PkgConfig::GLib ${CSV_LIBRARY})
spillway_component(work NAMESPACE work FOLDERS models/work USES support)

# Networks.
spillway_component(graph NAMESPACE graph FOLDERS workloads/graph USES work LINKS Eigen3::Eigen)
spillway_component(ops NAMESPACE ops FOLDERS workloads/ops USES graph LINKS Gemmlowp)
spillway_component(reference NAMESPACE reference FOLDERS workloads/reference USES ops)
spillway_component(passes NAMESPACE passes FOLDERS workloads/passes USES ops)
spillway_component(readers NAMESPACE readers
  FOLDERS workloads/readers workloads/readers/onnx workloads/readers/tflite
  USES passes LINKS OnnxProto ${FLATBUFFERS_LIBRARY})

# Hardware.
spillway_component(design NAMESPACE iss FOLDERS models/iss/design USES support)
spillway_component(timing NAMESPACE hw FOLDERS models/timing USES work design)
spillway_component(spec NAMESPACE hw FOLDERS models/spec USES timing)
spillway_component(models NAMESPACE hw FOLDERS models USES spec EXPOSES PkgConfig::SystemC)
spillway_component(iss NAMESPACE iss FOLDERS models/iss USES design LINKS PkgConfig::Elf)
spillway_component(rtl NAMESPACE rtl FOLDERS rtl/host USES models LINKS ${CMAKE_DL_LIBS})

# Plans. The checker cannot reach a planner, and a runtime's model knows no platforms or plans.
spillway_component(plan NAMESPACE plan FOLDERS planner/plan USES graph spec)
spillway_component(checker NAMESPACE checker FOLDERS planner/checker USES plan)
spillway_component(layers NAMESPACE firmware FOLDERS planner/firmware/layers USES passes)
spillway_component(firmware NAMESPACE firmware FOLDERS planner/firmware USES plan layers)
spillway_component(runtimes NAMESPACE runtimes
  FOLDERS planner/runtimes planner/runtimes/tflm planner/runtimes/vela USES readers layers)
spillway_component(cost NAMESPACE planner FOLDERS planner/cost USES firmware)
spillway_component(schedule NAMESPACE planner FOLDERS planner/schedule USES plan runtimes
  LINKS absl::inlined_vector)
spillway_component(strategies NAMESPACE planner FOLDERS planner/strategies USES schedule cost
  LINKS absl::flat_hash_map absl::inlined_vector)
spillway_component(analysis NAMESPACE planner FOLDERS planner/analysis planner/external
  USES strategies checker)

# One question, and its answer.
spillway_component(report NAMESPACE report FOLDERS sim/report USES support)
spillway_component(engine NAMESPACE sim FOLDERS sim/engine sim/engine/firmware
  USES cost reference rtl iss)
spillway_component(codegen NAMESPACE codegen FOLDERS sim/codegen USES firmware reference)
spillway_component(cross NAMESPACE cross FOLDERS sim/cross USES codegen engine)
spillway_component(imports NAMESPACE imports FOLDERS sim/imports USES analysis report
  LINKS ${FDT_LIBRARY} PkgConfig::Re2)
spillway_component(study NAMESPACE study FOLDERS sim/study USES cross imports)
spillway_component(options NAMESPACE options FOLDERS sim/options USES study LINKS CLI11::CLI11)
spillway_component(scenario NAMESPACE scenario FOLDERS sim/scenario USES options)

# The commands, each with its flags, its logic and its reports.
spillway_component(run NAMESPACE run FOLDERS sim/run sim/run/scenario USES scenario)
spillway_component(advise NAMESPACE advise FOLDERS sim/advise USES run)
spillway_component(compile NAMESPACE compile FOLDERS sim/compile USES run codegen)
spillway_component(exec NAMESPACE exec FOLDERS sim/exec USES run)
spillway_component(diagnose NAMESPACE imports FOLDERS sim/imports/diagnose sim/imports/replay
  USES options)
spillway_component(probe NAMESPACE probe FOLDERS sim/probe USES options)
spillway_component(calibrate NAMESPACE calibrate FOLDERS sim/calibrate USES probe run
  LINKS Eigen3::Eigen)
spillway_component(sweep NAMESPACE sweep FOLDERS sim/sweep USES run
  LINKS PkgConfig::MuParser PkgConfig::Re2)
spillway_component(regress NAMESPACE regress FOLDERS sim/regress USES sweep
  LINKS pugixml::pugixml)
spillway_component(cli NAMESPACE cli FOLDERS sim/cli
  USES advise compile exec diagnose calibrate regress)
