// Linked into each program and library that is built with the flags of --print-flags.
//
// Its hooks lead to the recorder's library if that is loaded, and otherwise return at once. They
// are hidden, so no call of them passes through the PLT, whose first use would overwrite registers.
// It also stands in for the start and the end of gprof's profiling, which -pg would bring: that has
// a timer, a signal handler, and a file called gmon.out.
__asm__(".macro DEFINE_STUB name, hook\n"
        ".pushsection .text\n"
        ".p2align 4\n"
        ".weak \\name\n"
        ".hidden \\name\n"
        ".type \\name, @function\n"
        "\\name:\n"
        ".cfi_startproc\n"
        "    endbr64\n"
        ".ifnb \\hook\n"
        ".weak \\hook\n"
        "    cmpq $0, \\hook@GOTPCREL(%rip)\n"
        "    je 1f\n"
        "    jmp *\\hook@GOTPCREL(%rip)\n"
        ".endif\n"
        "1:  ret\n"
        ".cfi_endproc\n"
        ".size \\name, . - \\name\n"
        ".popsection\n"
        ".endm\n"

        "DEFINE_STUB __fentry__, babelcall_fentry\n"
        "DEFINE_STUB __return__, babelcall_return\n"
        "DEFINE_STUB __monstartup\n"
        "DEFINE_STUB _mcleanup");
