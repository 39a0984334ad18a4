# Installs the program; and the hardware models, for find_package(spillway) and spillway::models.
include(CMakePackageConfigHelpers)

if(SKBUILD)
  install(TARGETS spillway DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT program)
else()
  install(TARGETS spillway COMPONENT program)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/spillway)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/spillway)
foreach(component support work design timing spec models)
  if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
    # So that any linker can use them.
    target_compile_options(spillway_${component} PRIVATE -ffat-lto-objects)
  endif()
  install(TARGETS spillway_${component} EXPORT spillwayTargets INCLUDES DESTINATION ${header_folder})
endforeach()
install(DIRECTORY support models DESTINATION ${header_folder} FILES_MATCHING PATTERN "*.h")
install(EXPORT spillwayTargets NAMESPACE spillway:: DESTINATION ${package_folder})
write_basic_package_version_file(spillwayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/spillwayConfig.cmake cmake/model_dependencies.cmake
  ${PROJECT_BINARY_DIR}/spillwayConfigVersion.cmake DESTINATION ${package_folder})
