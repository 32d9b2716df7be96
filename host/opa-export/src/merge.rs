//! Joins a policy's core module and the adapter into one module.
//!
//! Each index space holds the policy's items, then the adapter's, then the [`Glue`]. The result
//! imports no function, so none of the policy's indices moves and its code is copied as it is.

use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{
    CodeSection, ConstExpr, DataCountSection, DataSection, ElementSection, ExportKind, ExportSection,
    FunctionSection, GlobalSection, GlobalType, ImportSection, MemoryType, StartSection, TableSection,
    TypeSection, ValType,
};

use crate::glue::Glue;
use crate::module::Module;

/// At 1.2, hosts write the input at the heap pointer as if it were an address.
const ABI_VERSION: [(&str, i32); 2] = [("opa_wasm_abi_version", 1), ("opa_wasm_abi_minor_version", 1)];
/// Hosts supply 5 pages, and refuse a module that asks for more. The start function grows it.
const MEMORY: MemoryType =
    MemoryType { minimum: 2, maximum: None, memory64: false, shared: false, page_size_log2: None };

/// `identity` is the JSON from which the adapter learns the policy's description and digest.
pub fn merge(policy: &Module<'_>, adapter: &Module<'_>, identity: &[u8]) -> Result<wasm_encoder::Module> {
    let mut glue = Glue::new(policy, adapter, identity.len() as u32)?;
    let imported = adapter.imports.iter().map(|import| glue.supply(import)).collect::<Result<_>>()?;
    let mut moved = AfterPolicy { policy, imported };
    let mut sections = Sections::default();

    sections.declare(policy, &mut RoundtripReencoder)?;
    for body in &policy.bodies {
        sections.code.raw(body.as_bytes());
    }
    sections.declare(adapter, &mut moved)?;
    for body in &adapter.bodies {
        moved.parse_function_body(&mut sections.code, body.clone())?;
    }

    sections.data.passive(identity.iter().copied());
    for (_, global) in policy.mutable_globals() {
        RoundtripReencoder.parse_global(&mut sections.globals, global.clone())?;
    }
    for (name, value) in ABI_VERSION {
        sections.exports.export(name, ExportKind::Global, sections.globals.len());
        let constant = GlobalType { val_type: ValType::I32, mutable: false, shared: false };
        sections.globals.global(constant, &ConstExpr::i32_const(value));
    }
    sections.exports.export("memory", ExportKind::Memory, 0);
    for export in adapter.exported_functions() {
        let entry = glue.entry(export.index, moved.function_index(export.index)?);
        sections.exports.export(export.name, ExportKind::Func, entry);
    }
    let start = glue.start();
    for function in glue.functions {
        sections.functions.function(sections.types.len());
        sections
            .types
            .ty()
            .function(vec![ValType::I32; function.parameters], vec![ValType::I32; function.results]);
        sections.code.function(&function.body);
    }
    Ok(sections.finish(start))
}

#[derive(Default)]
struct Sections {
    types: TypeSection,
    functions: FunctionSection,
    tables: TableSection,
    globals: GlobalSection,
    exports: ExportSection,
    elements: ElementSection,
    code: CodeSection,
    data: DataSection,
}

impl Sections {
    /// Adds all of a module but its code. Data becomes passive, since the memory starts too small.
    fn declare(
        &mut self,
        module: &Module<'_>,
        indices: &mut impl Reencode<Error = Infallible>,
    ) -> Result<()> {
        for signature in &module.types {
            self.types.ty().func_type(&indices.func_type(signature.clone())?);
        }
        for &signature in &module.functions {
            self.functions.function(indices.type_index(signature)?);
        }
        for table in &module.tables {
            indices.parse_table(&mut self.tables, table.clone())?;
        }
        for global in &module.globals {
            indices.parse_global(&mut self.globals, global.clone())?;
        }
        for element in &module.elements {
            indices.parse_element(&mut self.elements, element.clone())?;
        }
        for data in &module.data {
            self.data.passive(data.data.iter().copied());
        }
        Ok(())
    }

    fn finish(self, start: u32) -> wasm_encoder::Module {
        let mut module = wasm_encoder::Module::new();
        module
            .section(&self.types)
            .section(ImportSection::new().import("env", "memory", MEMORY))
            .section(&self.functions)
            .section(&self.tables)
            .section(&self.globals)
            .section(&self.exports)
            .section(&StartSection { function_index: start })
            .section(&self.elements)
            .section(&DataCountSection { count: self.data.len() })
            .section(&self.code)
            .section(&self.data);
        module
    }
}

/// Moves the adapter's indices past the policy's.
struct AfterPolicy<'a> {
    policy: &'a Module<'a>,
    /// The function that stands for each of the adapter's imports.
    imported: Vec<u32>,
}

type Index = Result<u32, reencode::Error>;

impl Reencode for AfterPolicy<'_> {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Index {
        let defined = || index - self.imported.len() as u32 + self.policy.functions.len() as u32;
        Ok(self.imported.get(index as usize).copied().unwrap_or_else(defined))
    }

    fn type_index(&mut self, index: u32) -> Index {
        Ok(index + self.policy.types.len() as u32)
    }

    fn table_index(&mut self, index: u32) -> Index {
        Ok(index + self.policy.tables.len() as u32)
    }

    fn global_index(&mut self, index: u32) -> Index {
        Ok(index + self.policy.globals.len() as u32)
    }

    fn element_index(&mut self, index: u32) -> Index {
        Ok(index + self.policy.elements.len() as u32)
    }

    fn data_index(&mut self, index: u32) -> Index {
        Ok(index + self.policy.data.len() as u32)
    }
}
