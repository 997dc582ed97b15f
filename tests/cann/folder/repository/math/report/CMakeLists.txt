set(UNITS "ascend950" "ascend910b")  # add_kernel_sources(AUTO_SYNC false)
add_all_modules_sources(OPTYPE report COMPUTE_UNIT ${UNITS} TILING_DIR "arch35;arch22")
add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false OPTIONS "-DFROM_CMAKE=5" "-O3")
