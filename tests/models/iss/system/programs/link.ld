/* The command line defines CODE and DATA. */
ENTRY(reset)
SECTIONS {
  .isr_vector CODE : { KEEP(*(.isr_vector)) }
  .text : { *(.text*) KEEP(*(.init)) KEEP(*(.fini)) *(.rodata*) *(.eh_frame) }
  .ARM.exidx : { *(.ARM.exidx*) }
  .ARM.extab : { *(.ARM.extab*) }
  .init_array : { __init_array_start = .; KEEP(*(.init_array*)) __init_array_end = .; }
  .fini_array : { __fini_array_start = .; KEEP(*(.fini_array*)) __fini_array_end = .; }
  data_image = ALIGN(8);
  .data DATA : AT(data_image) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; }
  .bss : { __bss_start__ = .; *(.bss*) *(COMMON) . = ALIGN(8); __bss_end__ = .; }
  end = .;
  __end__ = .;
  stack_top = DATA + 64K;
  __stack = stack_top;
}
