use std::sync::Arc;

use super::insights::{self, ConfigMapKey};
use super::layout::{LISTED_EVERYWHERE, OLM_GROUP};
use super::{Context, Deferred, Log, ReadError};
use crate::inventory::{self, Inventory, InventoryFile, VariablesFile};
use crate::needs::{KindId, Scope};
use crate::object::Object;
use crate::report::Warning;
use crate::snapshot::Lost;

/// What some files yielded. Batches can be joined in any order.
#[derive(Default)]
pub(crate) struct Batch {
    pub objects: Vec<(KindId, Arc<Object>)>,
    pub install_configs: Vec<Object>,
    pub config_map_keys: Vec<ConfigMapKey>,
    pub inventory_files: Vec<InventoryFile>,
    pub variables_files: Vec<VariablesFile>,
    pub inventories: Vec<Inventory>,
    pub logs: Vec<Log>,
    pub deferred: Vec<Deferred>,
    pub listed: Vec<(KindId, Scope)>,
    pub signs_of_olm_listing: [bool; 2],
    pub trimmed: Vec<(KindId, Scope, Vec<String>)>,
    pub gaps: Vec<(Lost, String)>,
    pub definitions: Vec<String>,
    pub observed_at: Option<String>,
    pub warnings: Vec<Warning>,
    /// How many objects, logs and the like were seen, needed or not.
    pub recognised: usize,
    /// Named inputs in which nothing was recognised.
    pub unrecognised: Vec<ReadError>,
    /// Why this file may have yielded nothing.
    pub hint: Option<&'static str>,
}

impl Batch {
    pub fn append(&mut self, mut other: Self) {
        if self.objects.is_empty() {
            std::mem::swap(&mut self.objects, &mut other.objects);
        }
        self.objects.extend(other.objects);
        self.install_configs.extend(other.install_configs);
        self.config_map_keys.extend(other.config_map_keys);
        self.inventory_files.extend(other.inventory_files);
        self.variables_files.extend(other.variables_files);
        self.inventories.extend(other.inventories);
        self.logs.extend(other.logs);
        self.deferred.extend(other.deferred);
        self.listed.extend(other.listed);
        self.note_signs(other.signs_of_olm_listing);
        self.trimmed.extend(other.trimmed);
        self.gaps.extend(other.gaps);
        self.definitions.extend(other.definitions);
        self.observed_at = self.observed_at.take().max(other.observed_at);
        self.warnings.extend(other.warnings);
        self.recognised += other.recognised;
        self.unrecognised.extend(other.unrecognised);
    }

    pub fn join(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    pub fn note_signs(&mut self, signs: [bool; 2]) {
        self.signs_of_olm_listing.iter_mut().zip(signs).for_each(|(known, sign)| *known |= sign);
    }

    pub fn warn(&mut self, error: ReadError) {
        self.warnings.push(Warning { file: error.file, line: error.line, message: error.message });
    }

    /// Warns of a broken file, and records what it may have held.
    pub fn lose(&mut self, lost: impl IntoIterator<Item = Lost>, error: ReadError) {
        self.gaps.extend(lost.into_iter().map(|lost| (lost, format!("{} could not be read", error.file))));
        self.warn(error);
    }

    /// Puts together what was spread over several files.
    pub fn assemble(&mut self, context: &Context) {
        if self.signs_of_olm_listing == [true; 2] {
            let kinds =
                LISTED_EVERYWHERE.iter().filter_map(|plural| context.needs.find_plural(OLM_GROUP, plural));
            self.listed.extend(kinds.map(|kind| (kind, Scope::default())));
        }
        self.listed.sort();
        self.listed.dedup();
        insights::assemble_config_maps(context, self);
        let variables = std::mem::take(&mut self.variables_files);
        self.inventories = inventory::assemble(std::mem::take(&mut self.inventory_files), variables);
        for error in std::mem::take(&mut self.unrecognised) {
            self.warn(ReadError { message: format!("ignored: {}", error.message), ..error });
        }
    }
}
