//! A core module, taken apart.

use anyhow::{Context, Result, anyhow};
use wasmparser::{
    ConstExpr, Data, DataKind, Element, Export, ExternalKind, FuncType, FunctionBody, Global, Import,
    Operator, Parser, Payload, Table, Validator, WasmFeatures,
};

pub const PAGE: u64 = 1 << 16;

#[derive(Default)]
pub struct Module<'a> {
    pub types: Vec<FuncType>,
    pub imports: Vec<Import<'a>>,
    /// The type of each function that it defines.
    pub functions: Vec<u32>,
    pub tables: Vec<Table<'a>>,
    pub initial_pages: u64,
    pub globals: Vec<Global<'a>>,
    pub exports: Vec<Export<'a>>,
    pub start: Option<u32>,
    pub elements: Vec<Element<'a>>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub data: Vec<Data<'a>>,
}

/// OPA hosts cannot be relied on for more than WebAssembly 2.0.
pub fn validate(bytes: &[u8]) -> Result<()> {
    let validated = Validator::new_with_features(WasmFeatures::WASM2).validate_all(bytes);
    validated.map(drop).map_err(|error| anyhow!("it is not WebAssembly 2.0: {}", error.message()))
}

/// The value of an expression that is just an `i32.const`.
pub fn constant(expression: &ConstExpr<'_>) -> Option<u32> {
    match expression.get_operators_reader().read() {
        Ok(Operator::I32Const { value }) => Some(value.cast_unsigned()),
        _ => None,
    }
}

impl<'a> Module<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        fn all<T>(items: impl IntoIterator<Item = wasmparser::Result<T>>) -> wasmparser::Result<Vec<T>> {
            items.into_iter().collect()
        }
        validate(bytes)?;
        let mut module = Self::default();
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::TypeSection(types) => module.types = all(types.into_iter_err_on_gc_types())?,
                Payload::ImportSection(imports) => module.imports = all(imports.into_imports())?,
                Payload::FunctionSection(functions) => module.functions = all(functions)?,
                Payload::TableSection(tables) => module.tables = all(tables)?,
                Payload::MemorySection(memories) => {
                    module.initial_pages = all(memories)?.first().map_or(0, |memory| memory.initial)
                }
                Payload::GlobalSection(globals) => module.globals = all(globals)?,
                Payload::ExportSection(exports) => module.exports = all(exports)?,
                Payload::StartSection { func, .. } => module.start = Some(func),
                Payload::ElementSection(elements) => module.elements = all(elements)?,
                Payload::CodeSectionEntry(body) => module.bodies.push(body),
                Payload::DataSection(data) => module.data = all(data)?,
                _ => {}
            }
        }
        Ok(module)
    }

    pub fn exported_functions(&self) -> impl Iterator<Item = &Export<'a>> {
        self.exports.iter().filter(|export| export.kind == ExternalKind::Func)
    }

    pub fn exported_function(&self, name: &str) -> Result<u32> {
        let export = self.exported_functions().find(|export| export.name == name);
        Ok(export.with_context(|| format!("it exports no function `{name}`"))?.index)
    }

    /// The index, address and length of each segment that instantiation copies into memory.
    pub fn active_data(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        (0..).zip(&self.data).filter_map(|(index, data)| match &data.kind {
            DataKind::Active { offset_expr, .. } => {
                Some((index, constant(offset_expr)?, data.data.len() as u32))
            }
            DataKind::Passive => None,
        })
    }

    pub fn mutable_globals(&self) -> impl Iterator<Item = (u32, &Global<'a>)> {
        (0..).zip(&self.globals).filter(|(_, global)| global.ty.mutable)
    }
}
