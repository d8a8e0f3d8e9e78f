// The two ways in which a checked program's calls to other modules are diverted. See stubs.hpp.

  .section .note.GNU-stack, "", %progbits
  .text
  .globl fencepost_event_stubs, fencepost_library_stubs
  .hidden fencepost_event_stubs, fencepost_library_stubs

#if defined(__x86_64__)

  .p2align 6
fencepost_event_stubs:
  .set index, 0
  .rept 256
  .p2align 6
  movq fencepost_caller(%rip), %r11
  movq (%rsp), %r10
  movq %r10, 0(%r11)
  leaq 8(%rsp), %r10
  movq %r10, 8(%r11)
  movq %rbp, 16(%r11)
  movq __fencepost_frame@gottpoff(%rip), %r10
  movq %fs:(%r10), %r10
  movq %r10, 24(%r11)
  jmp *(fencepost_event_targets + 8 * index)(%rip)
  .set index, index + 1
  .endr

  .p2align 4
fencepost_library_stubs:
  .set index, 0
  .rept 2048
  .p2align 4
  movl $index, %r11d
  jmp announce
  .set index, index + 1
  .endr

announce:
  .cfi_startproc
  subq $184, %rsp
  .cfi_adjust_cfa_offset 184
  .set offset, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  movq %\register, offset(%rsp)
  .set offset, offset + 8
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\number, (56 + 16 * \number)(%rsp)
  .endr
  movq %rsi, %rdx
  movq %rdi, %rsi
  movl %r11d, %edi
  call fencepost_before_library_call
  movq %rax, %r11
  .set offset, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  movq offset(%rsp), %\register
  .set offset, offset + 8
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups (56 + 16 * \number)(%rsp), %xmm\number
  .endr
  addq $184, %rsp
  .cfi_adjust_cfa_offset -184
  jmp *%r11
  .cfi_endproc

#elif defined(__aarch64__)

  .p2align 6
fencepost_event_stubs:
  .set index, 0
  .rept 256
  .p2align 6
  mov x17, #index
  b save_caller
  .set index, index + 1
  .endr

save_caller:
  adrp x16, fencepost_caller
  ldr x16, [x16, :lo12:fencepost_caller]
  mov x9, sp
  stp x30, x9, [x16]
  adrp x9, :gottprel:__fencepost_frame
  ldr x9, [x9, :gottprel_lo12:__fencepost_frame]
  mrs x10, tpidr_el0
  ldr x9, [x10, x9]
  stp x29, x9, [x16, #16]
  adrp x16, fencepost_event_targets
  add x16, x16, :lo12:fencepost_event_targets
  ldr x16, [x16, x17, lsl #3]
  br x16

  .p2align 4
fencepost_library_stubs:
  .set index, 0
  .rept 2048
  .p2align 4
  mov x17, #index
  b announce
  .set index, index + 1
  .endr

announce:
  .cfi_startproc
  stp x29, x30, [sp, #-224]!
  .cfi_def_cfa_offset 224
  .cfi_offset 29, -224
  .cfi_offset 30, -216
  mov x29, sp
  stp x0, x1, [sp, #16]
  stp x2, x3, [sp, #32]
  stp x4, x5, [sp, #48]
  stp x6, x7, [sp, #64]
  str x8, [sp, #80]
  stp q0, q1, [sp, #96]
  stp q2, q3, [sp, #128]
  stp q4, q5, [sp, #160]
  stp q6, q7, [sp, #192]
  mov x2, x1
  mov x1, x0
  mov x0, x17
  bl fencepost_before_library_call
  mov x16, x0
  ldp x0, x1, [sp, #16]
  ldp x2, x3, [sp, #32]
  ldp x4, x5, [sp, #48]
  ldp x6, x7, [sp, #64]
  ldr x8, [sp, #80]
  ldp q0, q1, [sp, #96]
  ldp q2, q3, [sp, #128]
  ldp q4, q5, [sp, #160]
  ldp q6, q7, [sp, #192]
  ldp x29, x30, [sp], #224
  .cfi_def_cfa_offset 0
  .cfi_restore 29
  .cfi_restore 30
  br x16
  .cfi_endproc

#else
#error "fencepost runs on x86-64 and AArch64"
#endif
