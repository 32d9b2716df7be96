//! What the tests that build policy crates share.

use std::path::PathBuf;
use std::process::Command;

/// Lets every such build use one target directory, where the SDK's dependencies stay built.
pub fn share_builds(command: &mut Command) -> &mut Command {
    command.env("CARGO_TARGET_DIR", crate::target().join("authoring"))
}

/// A path among the fixtures that every later version must load or match.
pub fn compat(path: &str) -> PathBuf {
    crate::repository().join("tests/fixtures/compat").join(path)
}

/// A rustc that says that the WebAssembly target's libraries are where nothing is.
#[cfg(unix)]
pub fn rustc_without_wasm(folder: &crate::Folder) -> PathBuf {
    let script = "#!/bin/sh\ncase \"$*\" in *target-libdir*wasm32*) echo /no/such/folder ;; *) exec rustc \"$@\" ;; esac\n";
    let rustc = folder.write("rustc-without-wasm", script);
    std::fs::set_permissions(&rustc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    rustc
}
