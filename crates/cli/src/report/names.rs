//! Turns linker symbols into the names that a program's author knows.

use cpp_demangle::{DemangleOptions, Symbol};

use super::symbols::Source;

/// `solve #1` for `solve._omp_fn.1`, and `module+0xoffset` where there is no symbol.
pub fn region(source: &Source, module: &str, offset: u64) -> String {
    let Some(symbol) = &source.symbol else { return format!("{}+{offset:#x}", file_name(module)) };
    // Clones, such as `solve.constprop.0._omp_fn.1`, add suffixes on both sides.
    let function = symbol.split('.').next().filter(|name| !name.is_empty()).unwrap_or(symbol);
    let number = symbol.split('.').skip_while(|&part| part != "_omp_fn").nth(1);
    let fortran = source.file.as_deref().is_some_and(is_fortran);
    demangled(function, fortran) + &number.map(|number| format!(" #{number}")).unwrap_or_default()
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_fortran(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(['f', 'F']))
}

fn demangled(function: &str, fortran: bool) -> String {
    if function.starts_with("_Z") {
        let options = DemangleOptions::new().no_params().no_return_type();
        return Symbol::new(function).ok().and_then(|symbol| symbol.demangle(&options).ok()).unwrap_or(function.into());
    }
    match function.strip_prefix("__").and_then(|name| name.split_once("_MOD_")) {
        Some((module, procedure)) => format!("{module}::{procedure}"),
        None if function == "MAIN__" => "main program".into(),
        None => function.strip_suffix('_').filter(|_| fortran).unwrap_or(function).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_become_names() {
        for (symbol, file, name) in [
            ("main._omp_fn.0", "a.c", "main #0"),
            ("step_.constprop.0._omp_fn.12.lto_priv.0", "a.c", "step_ #12"),
            ("step_._omp_fn.1", "a.F90", "step #1"),
            ("__heat_MOD_step._omp_fn.0", "a.f90", "heat::step #0"),
            ("MAIN__._omp_fn.0", "a.f", "main program #0"),
            ("_ZN2ns1GIdE5relaxEi._omp_fn.0", "a.cc", "ns::G<double>::relax #0"),
            ("_Znonsense", "a.cc", "_Znonsense"),
            (".omp_outlined..3", "a.c", ".omp_outlined..3"),
        ] {
            let source = Source { symbol: Some(symbol.into()), file: Some(file.into()), line: None };
            assert_eq!(region(&source, "/bin/app", 16), name);
        }
        assert_eq!(region(&Source::default(), "/bin/app", 16), "app+0x10");
    }
}
