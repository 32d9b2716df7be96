//! Archives, and the limits that keep any input from costing too much.

use std::io::{Cursor, Write};

use forewarn_tests::samples::{ROOT_VOLUME, gzip, machine, machine_yaml, tar};
use forewarn_tests::{Folder, Run, command};

const MACHINE: &str = "case-123/must-gather.local.1/image-one/namespaces/openshift-machine-api/machine.openshift.io/machines/a.yaml";
const REPEATED: &str = "case-123/must-gather.local.1/image-two/namespaces/openshift-machine-api/machine.openshift.io/machines/a.yaml";
const ROTATED: &str = "case-123/must-gather.local.1/image-one/namespaces/openshift-machine-api/pods/machine-api-controllers-1/machine-controller/machine-controller/logs/rotated/0.log.20240101-000000.gz";

fn gather() -> [(&'static str, Vec<u8>); 3] {
    let log = "2024-01-01T00:00:00+00:00 stderr F E0101 error creating Openstack instance: Availability zone 'az1' is invalid\n";
    [(MACHINE, machine_yaml("a").into()), (REPEATED, machine_yaml("a").into()), (ROTATED, gzip(log))]
}

fn zip(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn zstd(content: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(content, ruzstd::encoding::CompressionLevel::Fastest)
}

#[test]
fn every_format_is_recognised_by_content_as_a_file_and_on_standard_input() {
    let plain = tar(gather());
    let (first, second) = plain.split_at(1000);
    let archives = [
        plain.clone(),
        gzip(&plain),
        [gzip(first), gzip(second)].concat(),
        zstd(&plain),
        [zstd(first), zstd(second)].concat(),
        zip(&gather()),
        zip(&[("attachment.tar.gz", gzip(&plain))]),
        include_bytes!("../fixtures/gather.tar.xz").to_vec(),
    ];
    for (index, archive) in archives.iter().enumerate() {
        let from_file = Folder::with([("attachment.bin", archive)]).check(&["attachment.bin"]);
        let piped = Run::with_input(command().args(["check", "-", "--format", "json"]), archive);
        for run in [from_file, piped] {
            let result = run.result(ROOT_VOLUME);
            assert_eq!(
                (&result["verdict"], run.stderr.as_str()),
                (&"affected".into(), ""),
                "archive {index}"
            );
            assert_eq!(result["findings"].as_array().unwrap().len(), 1);
            assert!(result["findings"][0]["location"]["file"].as_str().unwrap().ends_with(MACHINE));
        }
    }
}

#[test]
fn a_single_gzipped_file_is_read() {
    let run = Folder::with([("machines.yaml.gz", gzip(machine_yaml("a")))]).check(&["machines.yaml.gz"]);
    assert_eq!(run.result(ROOT_VOLUME)["findings"][0]["location"]["line"], 13);
}

#[test]
fn an_archive_that_is_cut_off_anywhere_is_never_a_pass() {
    let filler: String = (0..20_000).map(|number| format!("{number}\n")).collect();
    let plain = tar([(MACHINE, machine("a", Some("nova")).to_string()), ("notes.txt", filler)]);
    let packed = gzip(&plain);
    assert_eq!(Folder::with([("g", &packed)]).check(&["g"]).verdict(ROOT_VOLUME), "clear");
    for cut in [
        &packed[..packed.len() / 2],
        &packed[..packed.len() - 4],
        &plain[..4000],
        &plain[..plain.len() - 1024],
    ] {
        let run = Folder::with([("g", cut)]).check(&["g"]);
        assert_eq!(run.verdict(ROOT_VOLUME), "unknown", "{} bytes", cut.len());
        assert!(run.stderr.contains("g: the archive is"), "{run:?}");
    }
}

#[test]
fn odd_paths_and_links_do_no_harm() {
    let mut archive = tar::Builder::new(Vec::new());
    let content = machine_yaml("a");
    for (name, kind) in [("../../escaped.yaml", tar::EntryType::Regular), ("/link", tar::EntryType::Symlink)]
    {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_link_name("/link").unwrap();
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content.as_bytes()).unwrap();
    }
    let folder = Folder::with([("a/b/odd.tar", archive.into_inner().unwrap())]);
    #[cfg(unix)]
    for (target, link) in [("..", "a/b/up"), ("self", "a/b/self")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let run = folder.check(&["a"]);
    assert_eq!(run.verdict(ROOT_VOLUME), "at-risk");
    assert_eq!(run.stderr.contains("a/b/self"), cfg!(unix), "{run:#?}");
    assert!(!folder.path().join("escaped.yaml").exists());
}

#[test]
fn past_a_limit_the_refusal_names_the_file_and_the_limit() {
    let aliases: String =
        (1..30).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}, *l{0}]\n", level - 1)).collect();
    let zeros = gzip(vec![0; 8 << 20]).repeat(12);
    let inputs: [(Vec<u8>, &str, &[&str]); 11] = [
        (format!("kind: X\nl0: &l0 [x]\n{aliases}").into(), "alias-bytes", &[]),
        (format!("{{\"a\": {}", "[".repeat(100_000)).into(), "nesting", &[]),
        (format!("kind: X\na: {}{}", "[".repeat(5000), "]".repeat(5000)).into(), "nesting", &[]),
        ("[nodes]\nnode[1:99999999999]-[a:z]\n".into(), "inventory-hosts", &[]),
        ((0..12).fold(b"x".to_vec(), |inner, _| gzip(inner)), "archive-depth", &[]),
        (zeros.clone(), "line-bytes", &[]),
        (zeros, "compression-ratio", &["--limit", "line-bytes=1G"]),
        (tar(gather()), "files", &["--limit", "files=2"]),
        (gzip(tar(gather())), "total-bytes", &["--limit", "total-bytes=1K"]),
        (machine_yaml("a").into(), "file-bytes", &["--limit", "file-bytes=100"]),
        (machine("a", None).to_string().into(), "document-bytes", &["--limit", "document-bytes=100"]),
    ];
    for (content, limit, flags) in inputs {
        let run = Folder::with([("big", content)]).check(&[&["big"], flags].concat());
        assert_eq!(run.code, 2, "{limit}: {run:?}");
        assert!(
            run.stderr.starts_with("error: big") && run.stderr.contains(&format!("--limit {limit}=")),
            "{limit}: {run:?}"
        );
    }
}
