//! Tells the build script of `trimtab-cli` where these sources are, so that it can build and embed the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=sources={}", std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it"));
}
