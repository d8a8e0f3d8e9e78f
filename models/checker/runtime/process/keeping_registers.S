// The hooks for a plain read and write, for a place where the compiler expects no call. The caller has pushed the two
// registers that hold the arguments: see driver/operands.hpp. These keep all the others, and the flags.

  .section .note.GNU-stack, "", %progbits
  .text

#if defined(__x86_64__)

.macro keeping name, hook, wide
  .globl \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
  .cfi_def_cfa_offset 24
  .cfi_offset %rip, -24
  pushq %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -32
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .irp register, rax, rcx, rdx, r8, r9, r10, r11
  pushq %\register
  .endr
  lahf
  seto %al
  pushq %rax
  andq $-64, %rsp
  .if \wide
  // The state of SSE, AVX and AVX-512, after a header that must start as zeros.
  subq $2688, %rsp
  .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
  movq $0, \offset(%rsp)
  .endr
  movl $0xe6, %eax
  xorl %edx, %edx
  xsave (%rsp)
  call *\hook@GOTPCREL(%rip)
  movl $0xe6, %eax
  xorl %edx, %edx
  xrstor (%rsp)
  .else
  subq $256, %rsp
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %xmm\number, (16 * \number)(%rsp)
  .endr
  call *\hook@GOTPCREL(%rip)
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps (16 * \number)(%rsp), %xmm\number
  .endr
  .endif
  leaq -64(%rbp), %rsp
  popq %rax
  addb $127, %al
  sahf
  .irp register, r11, r10, r9, r8, rdx, rcx, rax, rbp
  popq %\register
  .endr
  .cfi_def_cfa %rsp, 24
  ret
  .cfi_endproc
.endm

  keeping __fencepost_read_keeping_registers, __fencepost_read_at_most, 0
  keeping __fencepost_write_keeping_registers, __tsan_write_range, 0
  keeping __fencepost_read_keeping_wide_registers, __fencepost_read_at_most, 1
  keeping __fencepost_write_keeping_wide_registers, __tsan_write_range, 1

#elif defined(__aarch64__)

.macro each_register move
  .irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
  \move x\number, [sp, #(8 + 8 * \number)]
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  \move q\number, [sp, #(160 + 16 * \number)]
  .endr
.endm

.macro keeping name, hook
  .globl \name
  .type \name, %function
  .p2align 4
\name:
  .cfi_startproc
  .cfi_def_cfa_offset 32
  sub sp, sp, #672
  .cfi_def_cfa_offset 704
  stp x29, x30, [sp]
  .cfi_offset 29, -704
  .cfi_offset 30, -696
  mov x29, sp
  each_register str
  mrs x2, nzcv
  str x2, [sp, #16]
  bl \hook
  ldr x2, [sp, #16]
  msr nzcv, x2
  each_register ldr
  ldp x29, x30, [sp]
  add sp, sp, #672
  .cfi_restore 29
  .cfi_restore 30
  .cfi_def_cfa_offset 32
  ret
  .cfi_endproc
.endm

  keeping __fencepost_read_keeping_registers, __fencepost_read_at_most
  keeping __fencepost_write_keeping_registers, __tsan_write_range

#endif
