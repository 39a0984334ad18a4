include(${CMAKE_CURRENT_LIST_DIR}/model_dependencies.cmake)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Protobuf REQUIRED)
find_package(pugixml REQUIRED)
find_library(FDT_LIBRARY fdt REQUIRED)
pkg_check_modules(Elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(MuParser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(Re2 REQUIRED IMPORTED_TARGET re2)

# Only ONNX's message classes are used: its shape inference cannot follow --input-shape.
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
add_library(OnnxProto INTERFACE IMPORTED)
target_link_libraries(OnnxProto INTERFACE ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
target_compile_definitions(OnnxProto INTERFACE ONNX_ML=1 ONNX_NAMESPACE=onnx)

# The name of FlatBuffers' CMake package differs between releases; its headers and compiler suffice.
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_library(FLATBUFFERS_LIBRARY flatbuffers REQUIRED)

# gemmlowp's fixed-point functions, which TFLite's kernels use, are all in its headers.
find_path(GEMMLOWP_INCLUDE_DIR gemmlowp/fixedpoint/fixedpoint.h REQUIRED)
add_library(Gemmlowp INTERFACE IMPORTED)
target_include_directories(Gemmlowp INTERFACE ${GEMMLOWP_INCLUDE_DIR})

# Reports carry Chart.js inside them, so that they work offline.
find_file(CHART_JS chart.min.js PATHS /usr/share /usr/local/share
  PATH_SUFFIXES javascript/chart.js nodejs/chart.js/dist REQUIRED)
