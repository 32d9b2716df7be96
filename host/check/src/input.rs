//! Builds a policy's input from a snapshot, and remembers what each handle stands for.

mod bodies;
mod filter;
mod holders;
mod lists;
mod logs;
mod memo;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::iter::zip;
use std::sync::Arc;

use foldhash::HashSet;
use forewarn_cluster::coverage::because;
use forewarn_cluster::fact_sources;
use forewarn_cluster::fact_sources::STORED_INSTALL_CONFIG_PATH;
use forewarn_cluster::facts::Facts;
use forewarn_cluster::intake::Lost;
use forewarn_cluster::inventory::{Inventory, Owner, Variable};
use forewarn_cluster::log::{Hit, Log};
use forewarn_cluster::object::Object;
use forewarn_cluster::snapshot::Snapshot;
use forewarn_contract::{self as contract, Coverage, Description, Handle, Input, Missing, ObjectNeed};
use forewarn_document::body::Body;
use forewarn_document::{Projection, credentials};

use crate::form::ObjectForm;
use crate::policy::Policy;

use bodies::{Written, body_of};
use filter::Filter;
pub(crate) use holders::Holders;
pub(crate) use lists::Lists;
pub use memo::Memo;
use memo::Portion;

/// Further copies of an object are all passed in the last call.
const MOST_COPIES: usize = 32;

pub struct Prepared {
    pub input: Input,
    /// By handle.
    pub(crate) targets: Vec<Target>,
    /// Needed data that could not be read. While there is any, nothing is `clear`.
    pub unreadable: Vec<Missing>,
    /// Some of it is of a sort whose loss the policy is not told of, so no pass can stand.
    pub(crate) has_hidden_gap: bool,
    /// False for advice, and for an admission request, which has no file to point into.
    pub(crate) wants_evidence: bool,
}

pub(crate) enum Target {
    /// With the path of the document within the object.
    Document(Arc<Object>, &'static [&'static str]),
    Inventory(Arc<Inventory>, Option<usize>),
    Hit(Arc<Log>, Hit),
}

/// The needs whose gather files must be loaded before this policy's input is built.
pub fn object_needs(description: &Description) -> impl Iterator<Item = ObjectNeed> {
    borrowed_needs(description).map(Cow::into_owned)
}

pub(crate) fn borrowed_needs(description: &Description) -> impl Iterator<Item = Cow<'_, ObjectNeed>> {
    let fields = &description.needs.install_config;
    let stored = (!fields.is_empty()).then(|| fact_sources::stored_install_config(fields));
    description.needs.objects.iter().map(Cow::Borrowed).chain(stored.map(Cow::Owned))
}

/// How much of the snapshot a policy is given.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Whole,
    /// The caller asks about this one object, so needs whose objects are judged alone are narrowed to it.
    Focus(&'a Object),
    /// What it says that it reads, of what was written for all the policies of a check.
    Shared(&'a Memo<'a>),
}

/// The update is left for the caller to set.
///
/// There is one input, unless the files hold copies of an object that differ: a policy sees each
/// object once, so it is then asked once for each copy.
pub fn prepare(
    policy: &Policy,
    snapshot: &Snapshot,
    facts: &Facts,
    settings: &str,
    extent: Extent<'_>,
) -> Vec<Prepared> {
    let (focus, memo) = match extent {
        Extent::Whole => (None, None),
        Extent::Focus(object) => (Some(object), None),
        Extent::Shared(memo) => (None, Some(memo)),
    };
    let settings = policy.program.as_deref().unwrap_or(settings);
    let mut inputs = Vec::new();
    loop {
        let (targets, unreadable) = Default::default();
        let mut builder = Builder {
            snapshot,
            facts,
            focus,
            memo,
            copy: inputs.len(),
            has_more_copies: false,
            has_hidden_gap: false,
            targets,
            unreadable,
        };
        let input = build(policy, &mut builder, settings.into());
        inputs.push(Prepared {
            input,
            targets: builder.targets,
            unreadable: builder.unreadable,
            has_hidden_gap: builder.has_hidden_gap,
            wants_evidence: focus.is_none(),
        });
        if !builder.has_more_copies {
            return inputs;
        }
    }
}

fn build(policy: &Policy, builder: &mut Builder<'_>, settings: String) -> Input {
    let (needs, form) = (&policy.description.needs, policy.form());
    let (snapshot, facts) = (builder.snapshot, builder.facts);
    let idle: Vec<_> = builder.memo.iter().flat_map(|memo| memo.idle_triggers(policy)).collect();
    let portions = builder.memo.map(|memo| memo.portions(policy));
    let portion = |index: usize| portions.as_ref().map_or(Portion::All, |portions| portions[index]);
    Input {
        cluster: contract::Cluster {
            platform: facts.platform.as_ref().map(|fact| fact.value.clone()),
            cloud: facts.cloud.as_ref().map(|fact| fact.value.clone()),
            version: facts.version.as_ref().map(|fact| fact.value.to_string()),
            initial_version: facts.initial_version.as_ref().map(|fact| fact.value.to_string()),
            architecture: facts.architecture.clone(),
            phase: facts.phase,
            update: None,
            observed_at: snapshot.rest.observed_at.clone(),
        },
        objects: (0..needs.objects.len())
            .map(|index| builder.object_set(policy, index, portion(index)))
            .collect(),
        install_configs: form
            .install_config
            .as_ref()
            .map_or_else(Vec::new, |(need, fields)| builder.install_configs(need, fields)),
        inventories: builder.inventories(&needs.inventory),
        logs: (0..needs.logs.len())
            .map(|index| builder.log_set(policy, index, idle.iter().any(|it| it.logs.contains(&index))))
            .collect(),
        settings,
    }
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    facts: &'a Facts,
    focus: Option<&'a Object>,
    memo: Option<&'a Memo<'a>>,
    /// Which of an object's differing copies to pass.
    copy: usize,
    has_more_copies: bool,
    has_hidden_gap: bool,
    targets: Vec<Target>,
    unreadable: Vec<Missing>,
}

impl<'a> Builder<'a> {
    fn handle(&mut self, target: Target) -> Handle {
        self.targets.push(target);
        self.targets.len() as Handle - 1
    }

    /// Leaves out what the policy promises not to read.
    fn object_set(&mut self, policy: &Policy, index: usize, portion: Portion<'_>) -> contract::ObjectSet {
        let (need, form) = (&policy.description.needs.objects[index], &policy.form().objects[index]);
        let (phrases, interest) = (policy.listing.narrowing(index), policy.listing.interest(index));
        let (missing, lacks_fields) = (form.missing.clone(), self.snapshot.lacks_fields(need));
        let holders =
            self.memo.zip(phrases).map(|(memo, phrases)| memo.holders.of(need, phrases).map(Arc::as_ptr));
        let holders: Option<HashSet<_>> = holders.map(Iterator::collect);
        let is_kept =
            |object: &Arc<Object>| holders.as_ref().is_none_or(|it| it.contains(&Arc::as_ptr(object)));
        let shared = self.memo.and_then(|memo| memo.written((policy, index), portion, is_kept));
        let Written { found, objects } = match shared {
            _ if lacks_fields => Written { found: 0, objects: Vec::new() },
            shared => shared.unwrap_or_else(|| self.write(need, form, is_kept)),
        };
        let filter = LazyCell::new(|| interest.map(|interest| Filter::new(&interest.marks)));
        let any_that_is_read = |test: fn(&Body) -> bool| {
            let is_read = |body: &Body| filter.as_ref().is_none_or(|it| it.admits(body.json.as_bytes()));
            objects.iter().any(|(_, body)| test(body) && is_read(body))
        };
        if any_that_is_read(|body| body.hides_words) {
            self.note_unreadable(missing.clone(), "words of a message were taken for a credential");
        }
        let is_redacted = any_that_is_read(|body| !body.redacted.is_empty());
        let objects = objects.into_iter().map(|(object, body)| self.document(object, &[], body)).collect();
        let (coverage, missing) = match self.snapshot.object_coverage(need, found) {
            _ if lacks_fields => (
                Coverage::NotCollected,
                because(missing, "collected for other policies, without these fields"),
            ),
            (coverage, Some(why)) => (coverage, self.note_unreadable(missing, why)),
            _ if is_redacted => (
                Coverage::Redacted,
                because(missing, "with its real values, not anonymised ones or placeholders"),
            ),
            (coverage, None) => (coverage, missing),
        };
        contract::ObjectSet { coverage, missing, objects }
    }

    fn write(
        &mut self,
        need: &ObjectNeed,
        form: &ObjectForm,
        is_kept: impl Fn(&Arc<Object>) -> bool,
    ) -> Written<'a> {
        let objects = match self.focus.filter(|_| need.judged_alone) {
            Some(focus) if *focus.kind != need.kind => Vec::new(),
            Some(focus) => self.snapshot.objects_called(need, focus.identity()).iter().collect(),
            None => self.snapshot.objects(need).collect(),
        };
        let mut objects = self.one_copy_of_each(objects, need);
        let found = objects.len();
        objects.retain(|object| is_kept(object));
        if objects.is_empty() {
            return Written { found, objects: Vec::new() };
        }
        // A review must not wait for threads that are busy with a whole report.
        let bodies = bodies::write(&objects, need, form.fields(need), self.focus.is_none());
        Written { found, objects: zip(objects, bodies).collect() }
    }

    fn one_copy_of_each<'o>(
        &mut self,
        objects: Vec<&'o Arc<Object>>,
        need: &ObjectNeed,
    ) -> Vec<&'o Arc<Object>> {
        // A manifest may leave out the namespace that the need names.
        let is_one_object = need.name.is_some() && need.namespace.is_some();
        let groups =
            objects.chunk_by(|a, b| is_one_object || a.identity() == b.identity() && !a.name.is_empty());
        let mut chosen = Vec::with_capacity(objects.len());
        for copies in groups {
            self.has_more_copies |= copies.len() > self.copy + 1 && self.copy + 1 < MOST_COPIES;
            let rest = &copies[self.copy.min(copies.len() - 1)..];
            chosen.extend(if self.copy + 1 < MOST_COPIES { &rest[..1] } else { rest });
        }
        chosen
    }

    fn document(
        &mut self,
        object: &Arc<Object>,
        prefix: &'static [&'static str],
        body: Body,
    ) -> contract::Document {
        contract::Document {
            handle: self.handle(Target::Document(object.clone(), prefix)),
            namespace: object.namespace.as_deref().map(Into::into),
            name: object.name.to_string(),
            body: body.json,
            applied: self.facts.is_applied(object),
            redacted: body.redacted,
        }
    }

    fn install_configs(&mut self, need: &ObjectNeed, fields: &Projection) -> Vec<contract::InstallConfig> {
        let snapshot = self.snapshot;
        self.note_gap(&Lost::InstallConfig, "the install-config");
        let mut configs = Vec::new();
        for object in &snapshot.rest.install_configs {
            configs.push(contract::InstallConfig {
                document: self.document(object, &[], body_of(object, object.body(), fields)),
                stored: false,
            });
        }
        for object in snapshot.objects(need).filter(|_| !snapshot.lacks_fields(need)) {
            let Some(config) = object.body().at(&STORED_INSTALL_CONFIG_PATH).embedded() else { continue };
            configs.push(contract::InstallConfig {
                document: self.document(
                    object,
                    &STORED_INSTALL_CONFIG_PATH,
                    body_of(object, &config, fields),
                ),
                stored: true,
            });
        }
        configs
    }

    fn inventories(&mut self, names: &[String]) -> Vec<contract::Inventory> {
        if names.is_empty() {
            return Vec::new();
        }
        self.note_gap(&Lost::Inventory, "the inventory");
        let is_wanted = |name: &str| {
            names.iter().any(|wanted| {
                wanted.strip_suffix('*').map_or(wanted == name, |start| name.starts_with(start))
            })
        };
        let snapshot = self.snapshot;
        let convert = |inventory: &Arc<Inventory>| contract::Inventory {
            handle: self.handle(Target::Inventory(inventory.clone(), None)),
            has_group_variables: !inventory.variables.is_empty(),
            variables: inventory
                .variables
                .iter()
                .filter(|variable| is_wanted(&variable.name))
                .map(variable)
                .collect(),
            hosts: (inventory.hosts.iter().enumerate())
                .map(|(index, host)| contract::Host {
                    handle: self.handle(Target::Inventory(inventory.clone(), Some(index))),
                    name: host.name.clone(),
                    groups: host.groups.clone(),
                    variables: host.variables(is_wanted).into_iter().map(variable).collect(),
                })
                .collect(),
        };
        snapshot.rest.inventories.iter().map(convert).collect()
    }

    fn note_gap(&mut self, lost: &Lost, what: &str) {
        if let Some(why) = self.snapshot.gap(lost) {
            self.has_hidden_gap = true;
            let collect = "mend the file, or supply a whole copy".into();
            self.note_unreadable(Missing { what: what.into(), collect }, why);
        }
    }

    fn note_unreadable(&mut self, missing: Missing, why: &str) -> Missing {
        let missing = because(missing, why);
        self.unreadable.push(missing.clone());
        missing
    }

    fn log_set(&mut self, policy: &Policy, index: usize, is_spared: bool) -> contract::LogSet {
        let (need, missing) = (&policy.description.needs.logs[index], policy.form().logs[index].clone());
        match logs::log_set(self.snapshot, need, missing, is_spared, &mut self.targets) {
            (set, Some(why)) => contract::LogSet { missing: self.note_unreadable(set.missing, why), ..set },
            (set, None) => set,
        }
    }
}

fn variable(variable: &Arc<Variable>) -> contract::Variable {
    contract::Variable {
        name: variable.name.clone(),
        value: credentials::redact_value(&variable.name, &variable.value).into(),
        group: match &variable.owner {
            Owner::Group(group) => Some(group.clone()),
            Owner::Host(_) => None,
        },
        templated: variable.is_templated(),
    }
}
