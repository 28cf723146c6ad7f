//! The build script of each crate whose program or library has to run on other people's computers.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=EARPRINT_SYSROOT");
    // A clean Windows has no Visual C++ runtime. `.cargo/config.toml` says the same, but
    // `cargo install --git` does not read it.
    static_vcruntime::metabuild();
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        link_for_linux();
    }
}

fn link_for_linux() {
    // A host's thread that has called into the plugin runs Rust's thread-local destructors when it
    // ends, and would crash if the library had been unloaded by then.
    if env!("CARGO_PKG_NAME") == "earprint-plugin" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    // The linker asks for the newest version of each function in the glibc that it sees, so
    // `cargo xtask dist` shows it an old one. Nothing that the crate depends on is compiled again.
    if let Ok(sysroot) = env::var("EARPRINT_SYSROOT") {
        println!("cargo::rustc-link-search=native={sysroot}/usr/lib64");
        println!("cargo::rustc-link-arg=--sysroot={sysroot}");
        println!("cargo::rustc-link-arg=-B{sysroot}/usr/lib64");
        // This computer's libgcc and ALSA need its own glibc. The user's will need theirs.
        println!("cargo::rustc-link-arg=-Wl,--allow-shlib-undefined");
    }
}
