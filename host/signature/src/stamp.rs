//! A signature's component is the interpreter's, with one more data segment and two custom sections.

use std::ops::Range;

use forewarn_contract::{CATALOG_SECTION, DESCRIPTION_SECTION, Description};
use forewarn_rule::SLOT;
use wasm_encoder::{Component, ComponentSectionId, ConstExpr, CustomSection, Encode, Module, RawSection};
use wasmparser::{BinaryReader, DataSectionReader, Operator, Parser, Payload};

use crate::compile::{Compiled, without_judged};

const CUSTOM: u8 = 0;
const DATA: u8 = 11;
const DATA_COUNT: u8 = 12;
const HEADER: usize = 8;

/// None if `interpreter` is not the interpreter's component.
pub fn stamp(interpreter: &[u8], signature: &Compiled) -> Option<Vec<u8>> {
    let mut component = Component::new();
    for (id, data) in sections(interpreter)? {
        if id != ComponentSectionId::CoreModule as u8 {
            component.section(&RawSection { id, data });
            continue;
        }
        // An active segment of the first memory.
        let mut segment = vec![0];
        ConstExpr::i32_const(slot(data)?).encode(&mut segment);
        signature.program.as_bytes().encode(&mut segment);
        let module = with_segments(data, 1, |section, rest| Some([&section[rest], &segment].concat()))?;
        component.section(&RawSection { id, data: &module });
    }
    let customs = [
        (DESCRIPTION_SECTION, serde_json::to_vec(&signature.description)),
        (CATALOG_SECTION, serde_json::to_vec(&signature.listing)),
    ];
    for (name, json) in customs {
        component.section(&CustomSection { name: name.into(), data: json.ok()?.into() });
    }
    Some(component.finish())
}

/// The part of a program that its description section repeats.
#[derive(serde::Deserialize)]
struct Head {
    description: Description,
    #[serde(default)]
    judged: Vec<Option<usize>>,
}

/// The interpreter and the signature from which exactly these bytes are stamped, if they are.
pub fn unstamp(stamped: &[u8]) -> Option<(Vec<u8>, Compiled)> {
    let all = sections(stamped)?;
    let [sections @ .., (CUSTOM, description), (CUSTOM, catalog)] = &all[..] else { return None };
    let (mut component, mut program) = (Component::new(), None);
    for &(id, data) in sections {
        if id != ComponentSectionId::CoreModule as u8 {
            component.section(&RawSection { id, data });
            continue;
        }
        let module = with_segments(data, -1, |section, rest| {
            let last =
                DataSectionReader::new(BinaryReader::new(section, 0)).ok()?.into_iter().last()?.ok()?;
            program = str::from_utf8(last.data).ok().map(String::from);
            section.get(rest.start..last.range.start).map(Vec::from)
        })?;
        component.section(&RawSection { id, data: &module });
    }
    let (interpreter, program) = (component.finish(), program?);
    let listing = serde_json::from_slice(catalog.get(1 + CATALOG_SECTION.len()..)?).ok()?;
    let description = serde_json::from_slice(description.get(1 + DESCRIPTION_SECTION.len()..)?).ok()?;
    let head: Head = serde_json::from_str(&program).ok()?;
    (head.description == without_judged(&description, &head.judged)).then_some(())?;
    let signature = Compiled { description, listing, program };
    (stamp(&interpreter, &signature)? == stamped).then_some((interpreter, signature))
}

/// The sections at the top level of a module or a component.
fn sections(bytes: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    let (mut reader, mut sections) = (BinaryReader::new(bytes.get(HEADER..)?, 0), Vec::new());
    while !reader.eof() {
        let (id, size) = (reader.read_u8().ok()?, reader.read_var_u32().ok()?);
        sections.push((id, reader.read_bytes(size as usize).ok()?));
    }
    Some(sections)
}

/// `segments` makes the new segments, given the data section and where its segments lie in it.
fn with_segments(
    module: &[u8],
    change: i32,
    mut segments: impl FnMut(&[u8], Range<usize>) -> Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let mut changed = Module::new();
    for (id, data) in sections(module)? {
        if id != DATA && id != DATA_COUNT {
            changed.section(&RawSection { id, data });
            continue;
        }
        let (mut reader, mut content) = (BinaryReader::new(data, 0), Vec::new());
        reader.read_var_u32().ok()?.checked_add_signed(change)?.encode(&mut content);
        if id == DATA {
            content.extend(segments(data, reader.current_position()..data.len())?);
        }
        changed.section(&RawSection { id, data: &content });
    }
    Some(changed.finish())
}

/// The address that the interpreter exports.
fn slot(module: &[u8]) -> Option<i32> {
    let mut globals = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        match payload.ok()? {
            Payload::GlobalSection(section) => globals = section.into_iter().flatten().collect(),
            Payload::ExportSection(exports) => {
                let export = exports.into_iter().flatten().find(|export| export.name == SLOT)?;
                let first =
                    globals.get(export.index as usize)?.init_expr.get_operators_reader().read().ok()?;
                return if let Operator::I32Const { value } = first { Some(value) } else { None };
            }
            _ => {}
        }
    }
    None
}
