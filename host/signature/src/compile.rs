use forewarn_contract::{Description, Listing, Phase, Reference, Scope, Search, Updates};
use forewarn_rule::{Look, Program, SLOT_SIZE, Source, Stage, template};

use crate::file::File;
use crate::mistake::{Misplaced, Mistake, reworded};
use crate::needs::Declared;
use crate::{kinds, promises, rules, update};

/// In bytes of TOML.
pub const LARGEST_SIGNATURE: usize = 256 << 10;

#[derive(Clone, PartialEq)]
pub struct Compiled {
    pub description: Description,
    pub listing: Listing,
    /// What the interpreter runs.
    pub program: String,
}

pub fn compile(text: &str) -> Result<Compiled, Mistake> {
    if text.len() > LARGEST_SIGNATURE {
        return Err(Mistake::at(
            text,
            0,
            format!("a signature may have at most {} KiB", LARGEST_SIGNATURE >> 10),
        ));
    }
    let file: File = toml::from_str(text).map_err(|error| {
        Mistake::at(text, error.span().unwrap_or_default().start, reworded(error.message()))
    })?;
    rules::check(&file).and_then(|()| translate(file)).map_err(|mistake| mistake.locate(text))
}

fn translate(file: File) -> Result<Compiled, Misplaced> {
    let declared = Declared::of(&file)?;
    let (search, needs) = (search(&file, declared.searched()), declared.into_needs());
    let (interests, triggers) = (promises::interests(&file, &needs), promises::triggers(&file, &needs));
    let on_demand = promises::on_demand(&file, &needs, &search);
    let is_symptom = !file.look.is_empty() && file.look.iter().all(|look| look.source == Source::Health);
    // With no objects to look at, nothing else can change the answer of such a signature.
    let only_reads_objects = !file.look.is_empty()
        && file.look.iter().all(|look| look.source == Source::Object)
        && file.when.is_always();
    let (when, remedy) = (&file.when, paragraphs(&file.remedy));
    let minor = |version: &String| version.split('.').take(2).collect::<Vec<_>>().join(".");
    let order = |minor: &String| minor.split('.').map(|part| part.parse::<u8>().ok()).collect::<Vec<_>>();
    let description = Description {
        id: file.id,
        aliases: file.aliases,
        title: file.title,
        severity: file.severity,
        explanation: paragraphs(&file.explanation),
        remedy: template::fill(&remedy, |_| None),
        references: file
            .references
            .into_iter()
            .map(|it| Reference { title: it.title, url: it.url })
            .collect(),
        scope: Scope {
            platforms: when.platforms.clone(),
            first_minor: when.since.as_ref().map(minor),
            last_minor: when.fixed_in.iter().chain(&when.last_minor).map(minor).max_by_key(order),
            updates: file.update.as_ref().map_or(Updates::Ignored, update::scope),
        },
        needs,
        settings_schema: None,
    }
    .map_prose(Into::into);
    let alerts =
        file.look.iter().filter(|look| look.source == Source::Alert).flat_map(|look| look.name.clone());
    let listing = Listing {
        role: file.role,
        area: file.area,
        tags: file.tags,
        phrases: distinct(file.look.iter().flat_map(|look| look.clues().iter().chain(&look.any).cloned()))
            .into(),
        alerts: distinct(file.alerts.into_iter().chain(alerts)),
        fixed_in: match &file.update {
            Some(update) if !update.lasting => update.fixed_in.clone(),
            _ => when.fixed_in.clone(),
        },
        refines: file.refines,
        search: Some(search.clone())
            .filter(|search| is_symptom || only_reads_objects || !search.phrases.is_empty()),
        without_update: None,
        interests: interests.into(),
        triggers: triggers.into(),
        on_demand,
    };
    let judged: Vec<_> = description.needs.objects.iter().map(kinds::reading_of).collect();
    let program = Program {
        description: without_judged(&description, &judged),
        judged,
        role: file.role,
        remedy,
        when: file.when,
        looks: file.look,
        update: file.update,
        search,
    };
    let program = serde_json::to_string(&program).ok().filter(|json| json.len() < SLOT_SIZE);
    let too_large =
        || Misplaced { path: "id".into(), message: format!("compiled, it exceeds {} KiB", SLOT_SIZE >> 10) };
    Ok(Compiled { description, listing, program: program.ok_or_else(too_large)? })
}

/// The description as a [`Program`] holds it.
pub(crate) fn without_judged(description: &Description, judged: &[Option<usize>]) -> Description {
    let needs = description.needs.objects.iter().enumerate();
    let own = needs.filter(|(at, _)| judged.get(*at).is_none_or(Option::is_none));
    let mut description = description.clone();
    description.needs.objects = own.map(|(_, need)| need.clone()).collect();
    description
}

fn search(file: &File, (objects, narrowed): (Vec<usize>, Vec<usize>)) -> Search {
    let looks = &file.look;
    let clues = |look: &Look| {
        if look.source == Source::Alert { look.name.as_slice().to_vec() } else { look.clues().to_vec() }
    };
    let is_search = looks.iter().all(|look| !clues(look).is_empty());
    let places = distinct(looks.iter().map(place)).join(" or ");
    let phases = match file.when.phase {
        Some(Stage::Installing) => vec![Phase::Installing],
        None if looks.iter().all(|look| look.source == Source::Installer) => vec![Phase::Installing],
        Some(Stage::Running) => vec![Phase::Running],
        // Pasted text is no part of any cluster's data.
        None if looks.iter().all(|look| look.kind.as_deref() == Some("Message")) => vec![Phase::Unknown],
        None => vec![Phase::Installing, Phase::Running],
    };
    Search {
        objects,
        narrowed,
        phrases: if is_search { distinct(looks.iter().flat_map(clues)).into() } else { [].into() },
        phases,
        logs_first: looks.first().is_some_and(|look| matches!(look.source, Source::Log | Source::Journal)),
        clear: format!("no sign of it in {places}").into(),
        unknown: format!("the data lacks {places}").into(),
    }
}

fn place(look: &Look) -> String {
    let kind = look.kind.as_deref().unwrap_or_default();
    match (look.source, &look.name) {
        (Source::Errors, _) if look.kinds.is_empty() => "the errors that objects report".into(),
        (Source::Errors, _) => format!("the errors of {} objects", look.kinds.join(" and ")),
        (Source::Containers, _) => "the states of containers".into(),
        (Source::Object, Some(name)) => format!("{kind} {name}"),
        (Source::Object | Source::Health, _) => format!("the {kind} objects"),
        (Source::Events, _) => "recent events".into(),
        (Source::Alert, _) => "the firing alerts".into(),
        (Source::Log, _) => format!(
            "the recent logs of {} in {}",
            look.container.as_deref().unwrap_or("pods"),
            look.namespace.as_deref().unwrap_or_default()
        ),
        (Source::Journal, _) => format!("the recent journal of {}", look.units.join(" and ")),
        (Source::Installer, _) => "the output of a failed install".into(),
    }
}

/// Lines are joined, so that a long text can be wrapped in the file. A blank line ends a paragraph.
fn paragraphs(text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(str::trim).collect();
    lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join(" "))
        .collect::<Vec<_>>()
        .join("\n")
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.fold(Vec::new(), |mut kept, text| {
        if !kept.contains(&text) {
            kept.push(text);
        }
        kept
    })
}
