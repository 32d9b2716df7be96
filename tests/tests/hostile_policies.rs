use forewarn_tests::Folder;
use forewarn_tests::hostile::{FAILING, Hostile, REFUSED};
use forewarn_tests::samples::{ROOT_VOLUME, machine};

fn folder() -> Folder {
    Folder::with([("machine.json", machine("worker-0", None).to_string())])
}

#[test]
fn a_failing_policy_is_an_error_and_the_others_still_answer() {
    let folder = folder();
    for policy in FAILING.iter().map(|(policy, _)| policy).chain([&Hostile::BENIGN]) {
        folder.write(&format!("extra/{}.wasm", policy.id), policy.component());
    }
    let run = folder.check(&["machine.json", "--policy", "extra", "--fail-on", "never"]);
    assert_eq!(run.code, 3, "{run:?}");
    for (policy, reason) in FAILING {
        let result = run.result(policy.id);
        assert_eq!(result["verdict"], "error", "{result}");
        assert!(result["reason"].as_str().unwrap().contains(reason), "{result}");
    }
    assert_eq!(run.verdict("benign"), "not-applicable");
    assert_eq!(run.verdict(ROOT_VOLUME), "at-risk");
}

#[test]
fn what_is_no_policy_is_refused_with_the_reason() {
    let whole = Hostile::BENIGN.component();
    let others = [
        (b"hello".to_vec(), "not WebAssembly"),
        (wat::parse_str("(module)").unwrap(), "core module"),
        (wat::parse_str("(component)").unwrap(), "holds 0 core modules"),
        (wat::parse_str("(component (core module))").unwrap(), "does not export"),
        (wat::parse_str(r#"(component (import "clock" (func)))"#).unwrap(), "imports `clock`"),
        (whole[..whole.len() / 2].to_vec(), "not valid WebAssembly"),
    ];
    let folder = folder();
    for (bytes, reason) in
        REFUSED.map(|(policy, reason)| (policy.component(), reason)).into_iter().chain(others)
    {
        folder.write("odd.wasm", bytes);
        let run = folder.check(&["machine.json", "--policy", "odd.wasm"]);
        assert_eq!(run.code, 2, "{reason}: {run:?}");
        assert!(
            run.stderr.contains("odd.wasm is not a forewarn policy") && run.stderr.contains(reason),
            "{reason}: {run:?}"
        );
    }
}

#[test]
fn two_policies_with_one_id_are_an_error_that_names_both_files() {
    let folder = folder();
    folder.write("a.wasm", Hostile::BENIGN.component());
    folder.write("b.wasm", Hostile { evaluate: "nop", ..Hostile::BENIGN }.component());
    let run = folder.check(&["machine.json", "--policy", "a.wasm", "--policy", "b.wasm"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("`benign`: a.wasm and b.wasm"), "{run:?}");
}
