fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The stack comes first in memory and grows down. Its lowest 4 MiB are left to the policy.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        println!("cargo::rustc-link-arg-cdylib=--stack-first");
        println!("cargo::rustc-link-arg-cdylib=-zstack-size={}", 5 << 20);
    }
}
