//! Builds every policy, and lists them for embedding.

use std::collections::HashMap;
use std::fmt::Write;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use forewarn_contract::{CATALOG_SECTION, DESCRIPTION_SECTION, Description, Listing, Prose};
use forewarn_signature::FILE_NAME;
use sha2::{Digest, Sha256};
use wasmparser::{Parser, Payload};

const INTERPRETER: &str = "forewarn-interpreter";
/// The folders of `policies` that are no area.
const SHARED: [&str; 3] = ["lib", "sdk", "target"];

/// A host wipes all of a policy's memory after each call, and the default stack of 1 MiB would be most of it.
const SMALL_STACK: &str = "-Clink-arg=-zstack-size=131072";

struct Folder {
    id: String,
    area: String,
    path: PathBuf,
}

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let folders = folders(&root)?;
    let is_crate = |folder: &Folder| folder.path.join("Cargo.toml").exists();
    let crates = folders.iter().filter(|folder| is_crate(folder)).map(|folder| folder.id.clone());
    let mut modules =
        modules(&root, &[INTERPRETER.into()].into_iter().chain(crates).collect::<Vec<_>>())?.into_iter();
    let interpreter = wrap(&modules.next().unwrap_or_default())?;

    // `make dist` takes the whole components from here.
    let whole = forewarn_wasm_build::target_dir()?.join("policies");
    fs::remove_dir_all(&whole).ok();
    fs::create_dir_all(&whole)?;
    let (mut table, mut packed) = (String::from("&[\n"), Vec::new());
    let (mut prose, mut places) = (String::new(), HashMap::new());
    let (mut needs, mut lists, mut promises) = (Vec::new(), Vec::new(), Vec::new());
    for folder in &folders {
        let (component, mut description, mut listing, program) = match is_crate(folder) {
            true => of_module(&modules.next().unwrap_or_default()),
            false => of_signature(folder, &interpreter),
        }
        .with_context(|| format!("cannot build {}", folder.path.display()))?;
        ensure!(description.id == folder.id, "{} has the id {}", folder.path.display(), description.id);
        listing.area.get_or_insert(folder.area.clone());
        fs::write(whole.join(format!("{}.wasm", folder.id)), &component)?;
        let file = out.join(&folder.id);
        fs::write(&file, program.as_ref().map_or(&component[..], String::as_bytes))?;
        let body = if program.is_some() { "Program(include_str" } else { "Component(include_bytes" };
        let objects = take(&mut description.needs.objects);
        let objects: Vec<_> = objects.iter().map(|need| index_in(&mut needs, need.clone())).collect();
        let objects = index_in(&mut lists, objects);
        let own = (take(&mut listing.interests), take(&mut listing.triggers));
        let promises = index_in(&mut promises, own);
        let mut place = |text: Prose| {
            let start = *places.entry(text.clone()).or_insert_with(|| {
                prose += &text;
                prose.len() - text.len()
            });
            (start, start + text.len())
        };
        let reasons =
            listing.search.as_mut().map(|it| [&mut it.clear, &mut it.unknown].map(take).map(&mut place));
        let lists_its_search = listing.search.as_ref().is_some_and(|it| it.phrases == listing.phrases);
        if lists_its_search {
            listing.phrases = [].into();
        }
        let (start, digest) = (packed.len(), place(digest(&component).into()));
        borsh::to_writer(&mut packed, &(description.map_prose(place), listing))?;
        let (sections, reasons) = (start..packed.len(), reasons.unwrap_or_default());
        writeln!(
            table,
            "Entry {{ sections: {sections:?}, digest: {digest:?}, reasons: {reasons:?}, lists_its_search: {lists_its_search}, \
             objects: {objects}, promises: {promises}, body: Body::{body}!({file:?})) }},"
        )?;
    }
    fs::write(out.join("interpreter.digest"), digest(&interpreter))?;
    fs::write(out.join("interpreter.wasm"), interpreter)?;
    fs::write(out.join("shared.bin"), borsh::to_vec(&(needs, lists, promises))?)?;
    fs::write(out.join("prose.txt"), prose)?;
    fs::write(out.join("sections.bin"), packed)?;
    Ok(fs::write(out.join("entries.rs"), table + "]\n")?)
}

fn index_in<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|it| *it == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

/// The component, its two sections, and a signature's program.
type Built = (Vec<u8>, Description, Listing, Option<String>);

fn of_module(module: &[u8]) -> Result<Built> {
    let section = |name: &str| {
        Parser::new(0).parse_all(module).find_map(|payload| match payload {
            Ok(Payload::CustomSection(section)) if section.name() == name => Some(section.data()),
            _ => None,
        })
    };
    let description = serde_json::from_slice(section(DESCRIPTION_SECTION).context("it has no description")?)?;
    Ok((wrap(module)?, description, serde_json::from_slice(section(CATALOG_SECTION).unwrap_or(b"{}"))?, None))
}

fn of_signature(folder: &Folder, interpreter: &[u8]) -> Result<Built> {
    let mut signature = forewarn_signature::compile(&fs::read_to_string(folder.path.join(FILE_NAME))?)?;
    signature.listing.area.get_or_insert(folder.area.clone());
    let component =
        forewarn_signature::stamp(interpreter, &signature).context("the interpreter has no slot")?;
    Ok((component, signature.description, signature.listing, Some(signature.program)))
}

fn wrap(module: &[u8]) -> Result<Vec<u8>> {
    wit_component::ComponentEncoder::default().module(module)?.encode()
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}

/// Builds each crate, unless the folder that `FOREWARN_POLICY_MODULES` names has its module.
fn modules(root: &Path, ids: &[String]) -> Result<Vec<Vec<u8>>> {
    println!("cargo::rerun-if-env-changed=FOREWARN_POLICY_MODULES");
    let prebuilt =
        env::var_os("FOREWARN_POLICY_MODULES").filter(|path| !path.is_empty()).map(|path| root.join(path));
    prebuilt.iter().for_each(|folder| println!("cargo::rerun-if-changed={}", folder.display()));
    let read =
        |folder: &PathBuf, id: &str| fs::read(folder.join(format!("{}.wasm", id.replace('-', "_")))).ok();
    let taken: Vec<_> = ids.iter().map(|id| read(prebuilt.as_ref()?, id)).collect();
    let missing: Vec<_> =
        ids.iter().zip(&taken).filter(|(_, module)| module.is_none()).map(|(id, _)| id.clone()).collect();
    let build = || forewarn_wasm_build::build(&root.join("policies"), "release", &missing, &[SMALL_STACK]);
    let built = (!missing.is_empty()).then(build).transpose()?;
    let module = |(id, taken): (&String, Option<Vec<u8>>)| {
        taken.or_else(|| read(built.as_ref()?, id)).with_context(|| format!("cargo built no module for {id}"))
    };
    ids.iter().zip(taken).map(module).collect()
}

/// Every `policies/AREA/ID`, by id. `FOREWARN_POLICY_AREAS` narrows the areas, for quicker builds.
fn folders(root: &Path) -> Result<Vec<Folder>> {
    println!("cargo::rerun-if-env-changed=FOREWARN_POLICY_AREAS");
    let wanted = env::var("FOREWARN_POLICY_AREAS").ok().filter(|areas| !areas.is_empty());
    // Cargo sees a new folder only if all of its parent is watched.
    for path in ["wit", "policies"] {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
    }
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut folders = Vec::new();
    for area in fs::read_dir(root.join("policies"))? {
        let path = area?.path();
        let area = name(&path);
        if SHARED.contains(&&*area)
            || wanted.as_ref().is_some_and(|areas| !areas.split(',').any(|it| it == area))
        {
            continue;
        }
        for policy in fs::read_dir(path).into_iter().flatten() {
            let path = policy?.path();
            if ["Cargo.toml", FILE_NAME].iter().any(|file| path.join(file).exists()) {
                folders.push(Folder { id: name(&path), area: area.clone(), path });
            }
        }
    }
    folders.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(folders)
}
