//! What a policy's code must do without, to share a memory and be restarted inside one instance.

use anyhow::{Result, bail};
use wasmparser::Operator;

use crate::module::Module;

pub fn require_mergeable(policy: &Module<'_>) -> Result<()> {
    for body in &policy.bodies {
        for operator in body.get_operators_reader()? {
            match operator? {
                Operator::MemorySize { .. } => {
                    bail!(
                        "it uses `memory.size`, so it may take the adapter's part of the memory for its own"
                    )
                }
                Operator::TableSet { .. }
                | Operator::TableGrow { .. }
                | Operator::TableFill { .. }
                | Operator::TableCopy { .. }
                | Operator::TableInit { .. } => {
                    bail!("it changes a table, which cannot be undone between calls")
                }
                Operator::DataDrop { .. } | Operator::ElemDrop { .. } => {
                    bail!("it drops a segment, which cannot be undone between calls")
                }
                _ => {}
            }
        }
    }
    Ok(())
}
