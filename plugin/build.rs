fn main() {
    // A host's thread that has called into the plugin runs Rust's thread-local destructors when it
    // ends, and would crash if the library had been unloaded by then.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
