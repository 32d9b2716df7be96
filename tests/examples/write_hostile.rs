//! Writes the misbehaving policies into a folder, for the browser page's tests.

use std::path::PathBuf;
use std::{env, fs, io};

use forewarn_tests::hostile::{FAILING, Hostile, REFUSED};

/// Traps when it is refused memory, and answers if it gets 256 MiB.
const GREEDY: Hostile = Hostile {
    id: "grows-until-refused",
    evaluate: "(loop (if (i32.lt_s (memory.grow (i32.const 64)) (i32.const 0)) (then unreachable))
        (br_if 0 (i32.lt_u (memory.size) (i32.const 4096))))",
    ..Hostile::BENIGN
};

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::args_os().nth(1).expect("name the folder to write into"));
    let groups = [
        ("failing", FAILING.map(|(policy, _)| policy).to_vec()),
        ("refused", REFUSED.map(|(policy, _)| policy).to_vec()),
        ("benign", vec![Hostile::BENIGN]),
        ("greedy", vec![GREEDY]),
    ];
    for (group, policies) in groups {
        fs::create_dir_all(root.join(group))?;
        for policy in policies {
            fs::write(root.join(group).join(format!("{}.wasm", policy.id)), policy.component())?;
        }
    }
    Ok(())
}
