//! Which library functions are taken on trust, and which are never entered.

/// What to do about a callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trust {
    /// It behaves the same on any thread, given that `errno` and the floating-point environment follow the member.
    Returns { touches_x87: bool },
    /// It kills the process and runs no exit handlers.
    Aborts,
    /// It needs the member's own thread.
    Never,
    /// Its code decides.
    Walk,
}

const PLAIN: Trust = Trust::Returns { touches_x87: false };
const NUMERIC: Trust = Trust::Returns { touches_x87: true };

/// Judges the function `name`, defined in the library `soname`.
pub(super) fn judge(soname: &str, name: &str) -> Trust {
    // Wheels rename what they bundle, as in `libgfortran-040039e1.so.5.0.0`.
    match soname.split(['.', '-']).next().unwrap_or_default() {
        "libc" if soname.starts_with("libc.so") => libc(name),
        "libm" | "libmvec" if matches!(soname, "libm.so.6" | "libmvec.so.1") && name != "matherr" => NUMERIC,
        "libgcc_s" if is_arithmetic_helper(name) => NUMERIC,
        "libgfortran" if is_pure_fortran(name) => NUMERIC,
        "ld" | "libpthread" | "libdl" | "librt" | "libm" | "libgcc_s" | "libgfortran" => Trust::Never,
        // Another OpenMP runtime would take the carrying thread for the member.
        "libgomp" | "libomp" | "libiomp5" => Trust::Never,
        _ if is_exceptional(name) || is_python(name) => Trust::Never,
        _ => Trust::Walk,
    }
}

/// Exception handling, and the way out of a failed `operator new`, which is clean without it.
fn is_exceptional(name: &str) -> bool {
    name.starts_with("__cxa_")
        || name.starts_with("_Unwind_")
        || name == "_ZSt15get_new_handlerv"
        || name
            .strip_prefix("_ZSt")
            .is_some_and(|rest| rest.trim_start_matches(char::is_numeric).starts_with("__throw_"))
}

/// The interpreter's API belongs to the thread that holds its lock, and a walk through it is long.
fn is_python(name: &str) -> bool {
    let rest = name.strip_prefix('_').unwrap_or(name).strip_prefix("Py");
    rest.is_some_and(|rest| rest.starts_with(|next: char| next == '_' || next.is_ascii_uppercase()))
}

fn libc(name: &str) -> Trust {
    let unchecked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
    match unchecked.unwrap_or(name) {
        "memcpy" | "memmove" | "mempcpy" | "memccpy" | "memset" | "memcmp" | "__memcmpeq" | "memchr" | "memrchr"
        | "rawmemchr" | "memmem" | "bcmp" | "bcopy" | "bzero" | "explicit_bzero" => PLAIN,
        "malloc" | "calloc" | "realloc" | "reallocarray" | "free" | "aligned_alloc" | "posix_memalign" | "memalign"
        | "valloc" | "malloc_usable_size" => PLAIN,
        "strlen" | "strnlen" | "strcmp" | "strncmp" | "strcpy" | "strncpy" | "stpcpy" | "stpncpy" | "strcat"
        | "strncat" | "strchr" | "strchrnul" | "strrchr" | "strstr" | "strspn" | "strcspn" | "strpbrk" | "strdup"
        | "strndup" => NUMERIC,
        // libc has its own copies of these parts of libm.
        "ldexp" | "ldexpf" | "frexp" | "frexpf" | "modf" | "modff" | "scalbn" | "scalbnf" | "copysign"
        | "copysignf" => NUMERIC,
        "abort" | "__stack_chk_fail" => Trust::Aborts,
        _ => Trust::Never,
    }
}

/// libgcc names these by an operation, machine modes and an operand count, as in `__divti3` and `__fixunsdfti`.
fn is_arithmetic_helper(name: &str) -> bool {
    const OPERATIONS: &str = "absv add addv ashl ashr bswap clrsb clz cmp ctz div divmod eq extend ffs fix fixuns float \
        floatun ge gt le lshr lt mod mul mulv ne neg negv parity popcount powi sub subv trunc ucmp udiv udivmod umod unord";
    const MODES: [&str; 14] = ["si", "di", "ti", "hf", "bf", "sf", "df", "xf", "tf", "hc", "sc", "dc", "xc", "tc"];
    fn without_mode(name: &str) -> Option<&str> {
        MODES.iter().find_map(|mode| name.strip_suffix(mode))
    }
    let one_mode = name.strip_prefix("__").and_then(|name| without_mode(name.trim_end_matches(['2', '3', '4'])));
    [one_mode, one_mode.and_then(without_mode)].into_iter().flatten().any(|stem| is_among(OPERATIONS, stem))
}

/// Intrinsics that only compute. They stop the program on a wrong shape or failed allocation, and that is all.
fn is_pure_fortran(name: &str) -> bool {
    const MASKABLE: &str = "findloc iall iany iparity maxloc maxval minloc minval product sum";
    const OTHERS: &str = "adjustl adjustr all any associated bessel_jn bessel_yn compare_string concat_string count \
        cshift eoshift erfc_scaled internal_pack internal_unpack is_contiguous is_extension_of ishftc matmul norm pack \
        parity pow reshape select_string selected_char_kind selected_int_kind selected_real_kind shape size spread \
        string_index string_len_trim string_minmax string_scan string_trim string_verify unpack";
    let Some(mut stem) = name.strip_prefix("_gfortran_") else { return false };
    // Drop the variant and the kinds, as in `maxloc0_4_r8` and `spread_char4_scalar`.
    loop {
        stem = stem.trim_end_matches(char::is_numeric);
        match stem.rsplit_once('_') {
            Some((head, "" | "i" | "l" | "r" | "c" | "s" | "char" | "scalar")) => stem = head,
            _ => break,
        }
    }
    is_among(OTHERS, stem)
        || is_among(MASKABLE, stem)
        || stem.strip_prefix(['m', 's']).is_some_and(|stem| is_among(MASKABLE, stem))
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(soname: &str, names: &str, expected: Trust) {
        for name in names.split(' ') {
            assert_eq!(judge(soname, name), expected, "{name} in {soname}");
        }
    }

    #[test]
    fn a_name_is_trusted_only_in_its_own_library() {
        check("libc.so.6", "malloc __memcpy_chk", PLAIN);
        check("libjemalloc.so.2", "malloc sin __divti3 _gfortran_matmul_r8", Trust::Walk);
        check("libc-client.so.2007e", "malloc", Trust::Walk);
    }

    #[test]
    fn libc_functions_with_hidden_state_are_not_trusted() {
        check("libc.so.6", "strtok strcoll strcasecmp strerror strtod __printf_chk qsort exit", Trust::Never);
    }

    #[test]
    fn exceptions_and_the_interpreter_are_not_entered() {
        check("", "__cxa_throw _ZSt17__throw_bad_allocv PyGILState_Ensure _Py_Dealloc", Trust::Never);
        check("", "_Znwm Pyramid", Trust::Walk);
    }

    #[test]
    fn only_the_arithmetic_of_libgcc_is_trusted() {
        check("libgcc_s.so.1", "__popcountdi2 __muldc3 __udivmodti4 __fixunsdfti __floatuntidf __trunctfdf2", NUMERIC);
        check("libgcc_s.so.1", "__emutls_get_address _Unwind_Resume __register_frame __clear_cache", Trust::Never);
    }

    #[test]
    fn only_the_pure_intrinsics_of_libgfortran_are_trusted() {
        let library = "libgfortran-040039e1.so.5.0.0";
        for name in ["matmul_r8", "mmaxloc0_4_r8", "spread_char4_scalar", "pow_i4_i4", "norm2_r8", "cshift0_4", "size0"]
        {
            check(library, &format!("_gfortran_{name}"), NUMERIC);
        }
        for name in
            ["st_write", "random_r8", "arandom_r4", "stop_string", "system_clock_4", "transfer_real", "signal_sub"]
        {
            check(library, &format!("_gfortran_{name}"), Trust::Never);
        }
    }
}
