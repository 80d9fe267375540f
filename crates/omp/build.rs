//! Tells the build script of `trimtab-cli` where these sources are, so that it can build and embed the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // One entry point's call to another must not reach a runtime that is preloaded ahead of us.
    println!("cargo::rustc-link-arg=-Wl,-Bsymbolic-functions,-z,nodelete");
    // Loading the system's libgcc_s first would shut out a newer one that the program brings.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    println!("cargo::metadata=sources={}", std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it"));
}
