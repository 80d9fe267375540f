//! The exported entry points, as GCC's output and `omp.h` use them. Each trusts its caller as a C function does.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod affinity;
pub mod loops;
mod memory;
mod parallel;
pub mod routines;
mod sync;
mod tasks;
pub mod tunables;

/// Exports each function under its own name. The bodies may use the program's pointers without more ado.
macro_rules! entry_points {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            #[allow(unused_unsafe)]
            // SAFETY: the arguments follow the OpenMP specification and GCC's calling conventions.
            unsafe { $body }
        }
    )*};
}
pub(crate) use entry_points;

/// A Fortran `integer(8)` where the C routine takes an `int`.
fn narrow(value: &i64) -> i32 {
    (*value).clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
