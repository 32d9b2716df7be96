//! Stops the build if the WebAssembly target is missing. It depends on nothing, so that cargo can
//! run it long before the policies' turn comes.

use std::env;
use std::path::Path;
use std::process::Command;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(["--print", "target-libdir", "--target", TARGET]).output();
    if !output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir()) {
        println!(
            "cargo::error=forewarn's policies are WebAssembly. Run this first: rustup target add {TARGET}"
        );
    }
}
