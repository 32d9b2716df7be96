//! Runs the commands in the pages on configuration, reports and fleets.

use std::fs;

use forewarn_tests::{Folder, repository};
use walkdir::WalkDir;

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_command_exits_as_its_page_says() {
    for name in ["configuration", "reports", "fleets"] {
        let page = fs::read_to_string(repository().join(format!("docs/{name}.md"))).unwrap();
        let folder = Folder::with(blocks(&page, "toml").map(|config| ("forewarn.toml", config)));
        for example in ["gitops", "stack-hub"] {
            let entries = WalkDir::new(repository().join("docs/examples").join(example)).into_iter();
            for file in entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
                folder.write(
                    file.strip_prefix(repository()).unwrap().to_str().unwrap(),
                    fs::read(&file).unwrap(),
                );
            }
        }
        let commands: Vec<_> = blocks(&page, "sh").flat_map(str::lines).collect();
        assert!(commands.len() >= 2, "{name}");
        for line in commands {
            let (command, code) = line.split_once("# exits ").expect("each command states its exit code");
            let arguments: Vec<_> =
                command.split_whitespace().skip(1).take_while(|word| *word != ">").collect();
            let run = folder.forewarn(&arguments);
            assert_eq!(run.code.to_string(), code, "{line}: {run:#?}");
        }
    }
}
