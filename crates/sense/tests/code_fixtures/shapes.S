/* Code that no compiler is sure to emit. */
#define FN(name) .text; .globl name; .type name, @function; name:
#define DISPATCH(table) lea table(%rip), %rdx; movslq (%rdx,%rax,4), %rax; add %rdx, %rax; jmp *%rax

FN(system_call) syscall; ret
FN(interrupt) int $0x80; ret
FN(fs_base) rdfsbase %rax; ret
FN(gs_access) mov %gs:0x28, %rax; ret
FN(canary_write) mov %rax, %fs:0x28; ret
FN(canary_indexed) mov %fs:0x28(%rdi), %rax; ret
FN(string_prefix) .byte 0x64; lodsb; ret
FN(uses_cpuid) cpuid; ret
FN(uses_rdpid) rdpid %rax; ret
FN(uses_rdtscp) rdtscp; ret
FN(uses_pkru) rdpkru; ret
FN(uses_xsave) xsave (%rdi); ret
FN(uses_amx) .byte 0xc4, 0xe2, 0x78, 0x49, 0xc0; ret
FN(uses_mmx) paddq %mm0, %mm1; ret
FN(undecodable) .byte 0x06
FN(into_data) jmp writable
FN(traps) test %edi, %edi; js 1f; jz 2f; ud2; syscall; 1: hlt; syscall; 2: int3; syscall
FN(retpoline) call 2f; 1: pause; jmp 1b; 2: mov %rdi, (%rsp); ret
FN(too_large) .fill 50000, 1, 0x90; ret
FN(deep) .rept 10000; call 1f; ret; 1: ; .endr; ret

FN(table_checked) cmp $1, %edi; ja done; mov %edi, %eax; DISPATCH(offsets)
FN(table_below) cmp $2, %edi; jb 1f; ret; 1: mov %edi, %eax; DISPATCH(offsets)
FN(table_in_memory) cmpl $1, (%rdi); mov %esi, 4(%rdi); ja done; mov (%rdi), %eax; DISPATCH(offsets)
FN(table_of_addresses) cmp $1, %rdi; ja done; lea addresses(%rip), %rdx; jmp *(%rdx,%rdi,8)
FN(table_last_entry) cmp $2, %edi; ja done; mov %edi, %eax; DISPATCH(offsets)

FN(unchecked) mov %edi, %eax; DISPATCH(offsets)
FN(only_a_byte) movzbl %dil, %eax; DISPATCH(offsets)
FN(other_register) cmp $1, %esi; ja done; mov %edi, %eax; DISPATCH(offsets)
FN(upper_half) cmp $1, %edi; ja done; mov %rdi, %rax; DISPATCH(offsets)
FN(signed_check) cmp $1, %edi; jg done; mov %edi, %eax; DISPATCH(offsets)
FN(stale_flags) cmp $1, %edi; add $1, %esi; ja done; mov %edi, %eax; DISPATCH(offsets)
FN(stale_index) cmp $1, %edi; mov %esi, %edi; ja done; mov %edi, %eax; DISPATCH(offsets)
FN(stale_memory) cmpl $1, (%rdi); ja done; mov %edx, (%rsi); mov (%rdi), %eax; DISPATCH(offsets)
FN(lost_in_call) cmp $1, %edi; ja done; call done; mov %edi, %eax; DISPATCH(offsets)
FN(check_bypassed) test %esi, %esi; jz 1f; cmp $1, %edi; ja done; 1: mov %edi, %eax; DISPATCH(offsets)
FN(writable_table) cmp $1, %rdi; ja done; lea writable(%rip), %rdx; jmp *(%rdx,%rdi,8)
FN(base_changed_by_case)
    lea looping(%rip), %rdx
again: and $1, %edi; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax
change: mov %rsi, %rdx; jmp again

done: ret
bad: syscall; ret

/* Pages of its own, which a test fills with random bytes. */
    .balign 4096
FN(scratch) .fill 4096, 1, 0xcc

    .section .rodata
offsets: .long done - offsets, done - offsets, bad - offsets
    .rept 300; .long done - offsets; .endr
looping: .long done - looping, change - looping
    .section .data.rel.ro, "aw"
addresses: .quad done, done, bad
    .data
writable: .quad done, done
    .section .note.GNU-stack, "", @progbits
