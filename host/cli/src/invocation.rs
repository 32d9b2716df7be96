//! The name that the program was called by, so that a plug-in's help and hints can be typed as shown.

use std::borrow::Cow;
use std::env;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{CommandFactory, FromArgMatches, Subcommand};

use crate::Cli;
use crate::commands::Command;

const PROGRAM: &str = "forewarn";

/// The client that runs this program as its plug-in.
static CLIENT: LazyLock<Option<&str>> = LazyLock::new(|| {
    let path = env::args_os().next()?;
    let client = Path::new(&path).file_stem()?.to_str()?.strip_suffix("-forewarn")?;
    ["oc", "kubectl"].into_iter().find(|known| *known == client)
});

/// The error is the exit code, once help, the version or a usage error has been printed.
pub fn parse() -> Result<Cli, ExitCode> {
    let name = CLIENT.map_or(PROGRAM.into(), |client| format!("{client} {PROGRAM}"));
    let matches = Cli::command().bin_name(name).try_get_matches();
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).map_err(|error| {
        let text = error.render().ansi().to_string();
        match error.use_stderr() {
            true => write!(anstream::stderr(), "{}", as_typed(&text)).ok(),
            false => write!(anstream::stdout(), "{}", as_typed(&text)).ok(),
        };
        ExitCode::from(error.exit_code() as u8)
    })
}

/// Text for people, with each `forewarn COMMAND` as this user has to type it.
pub fn as_typed(text: &str) -> Cow<'_, str> {
    let Some(client) = *CLIENT else { return text.into() };
    let prefix = format!("{client} ");
    let mut pieces = text.split(PROGRAM);
    let mut typed = pieces.next().unwrap_or_default().to_owned();
    for rest in pieces {
        let word =
            rest.strip_prefix(' ').and_then(|rest| rest.split(|c: char| !c.is_ascii_lowercase()).next());
        if word.is_some_and(Command::has_subcommand) && !typed.ends_with(&prefix) {
            typed += &prefix;
        }
        typed.extend([PROGRAM, rest]);
    }
    typed.into()
}
