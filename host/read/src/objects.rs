//! Decides what each parsed document is, and keeps those that are needed.

use std::sync::{Arc, OnceLock};

use forewarn_cluster::intake::Lost;
use forewarn_cluster::needs::{KindId, Needs, Scope, group_of};
use forewarn_cluster::object::{INSTALL_CONFIG_KIND, Object, Standing};
use forewarn_document::source::{Packer, Position, Provenance, Source, Text};
use forewarn_document::{Entry, Node, Projection, json};

use crate::batch::Batch;
use crate::context::Context;
use crate::layout::Role;
use crate::loss;
use crate::member::Member;
use forewarn_report::ReadError;

/// How much of a document has been built.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parsed {
    /// What tells its kind.
    Head,
    /// The same, and its kind's sieve has let the rest through.
    Sifted,
    /// All that is wanted of its kind.
    Whole,
}

/// A document that may be an object.
pub(crate) struct Candidate<'a> {
    pub node: Node,
    pub parsed: Parsed,
    pub text: &'a [u8],
    pub start: Position,
}

/// The objects of one file. Items of a typed list wait for its `kind`, which may follow them.
pub(crate) struct Sink<'a> {
    pub context: &'a Context,
    pub member: &'a Member,
    pub batch: &'a mut Batch,
    waiting: Vec<(Node, Parsed, Source)>,
    packer: Packer,
    /// Objects and lists seen.
    count: usize,
    has_ended_list: bool,
    /// An object that may be of any kind has been warned of.
    has_kindless: bool,
}

pub(crate) struct Suspended {
    waiting: Vec<(Node, Parsed, Source)>,
    count: usize,
}

/// `apiVersion` and `kind`.
type Type<'a> = (Option<&'a str>, Option<&'a str>);

fn type_of(node: &Node) -> Type<'_> {
    (node.at(&["apiVersion"]).text(), node.at(&["kind"]).text())
}

impl<'a> Sink<'a> {
    pub fn new(context: &'a Context, member: &'a Member, batch: &'a mut Batch) -> Self {
        Self {
            context,
            member,
            batch,
            waiting: Vec::new(),
            packer: Packer::default(),
            count: 0,
            has_ended_list: false,
            has_kindless: false,
        }
    }

    pub fn add(&mut self, Candidate { node, parsed, text, start }: Candidate<'_>, is_in_list: bool) {
        let (context, member) = (self.context, self.member);
        let source = || Source { file: member.file.clone(), start, text: context.keep(text) };
        if let Role::InsightsObject(object) = &member.role
            && node.child("metadata").is_none()
            && let Ok(whole) = json::parse(text, &Projection::ALL, &context.limits)
            && let Some(restored) = object.restored(whole)
        {
            return self.place(restored, Parsed::Whole, (None, None), |_| source());
        }
        loss::note_document(&context.needs, member, (&node, text, start.line), self.batch);
        if parsed != Parsed::Sifted
            && let (Some(api_version), Some(kind)) = type_of(&node)
            && (member.is_named || context.is_of_unread_add_on(member))
            && find_kind(&context.needs, api_version, kind).is_none()
        {
            self.note_failures(&node, parsed, text, start);
        }
        match type_of(&node).1 {
            None if is_install_config(&node) => {
                self.count += 1;
                let object = self.build(
                    node,
                    parsed,
                    source(),
                    ("".into(), INSTALL_CONFIG_KIND.into()),
                    &context.needs.install_config,
                );
                self.batch.intake.install_configs.push(Object { standing: Standing::Generated, ..object });
            }
            None if is_in_list && node.child("metadata").is_some() => {
                self.waiting.push((node, parsed, source()))
            }
            _ => self.place(node, parsed, (None, None), |packer| match packer {
                Some(packer) => {
                    let text = context.keep_item(text, packer);
                    Source { file: member.file.clone(), start, text }
                }
                None => source(),
            }),
        }
    }

    /// Ends a list, given its fields other than `items`.
    pub fn end_list(&mut self, list: &Node) {
        self.has_ended_list = true;
        let (api_version, kind) = type_of(list);
        let item_kind = kind.and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
        for (node, parsed, source) in std::mem::take(&mut self.waiting) {
            self.place(node, parsed, (api_version.filter(|_| item_kind.is_some()), item_kind), |_| source);
        }
        if matches!(self.member.role, Role::Resource(_)) {
            self.count += 1;
        } else if self.count == 0 {
            self.batch.hint = Some("the list holds no objects that state their kind");
        }
        if list.at(&["metadata", "continue"]).text().is_some() {
            let why = format!("{} holds only the first page of a list", self.member.file.name);
            let lost = loss::held_by(&self.context.needs, self.member)
                .into_iter()
                .filter(|lost| matches!(lost, Lost::Objects(..)));
            self.batch.intake.gaps.extend(lost.map(|lost| (lost, why.clone())));
        }
    }

    /// Ends a part of a list that was read apart. None if it held a list of its own, whose end
    /// settles the items of other parts too.
    pub fn suspend(self) -> Option<Suspended> {
        (!self.has_ended_list).then_some(Suspended { waiting: self.waiting, count: self.count })
    }

    pub fn resume(&mut self, part: Suspended, batch: Batch) {
        self.waiting.extend(part.waiting);
        self.count += part.count;
        self.batch.hint = batch.hint.or(self.batch.hint);
        self.batch.append(batch);
    }

    /// Ends the file. A gather's file that holds no object must not pass for an empty list.
    pub fn finish(mut self, result: Result<(), ReadError>) -> Result<(), ReadError> {
        for (node, parsed, source) in std::mem::take(&mut self.waiting) {
            self.place(node, parsed, (None, None), |_| source);
        }
        self.batch.recognised += self.count;
        match self.member.role {
            Role::Resource(_) if self.count == 0 && result.is_ok() => {
                Err(self.member.error("it holds no Kubernetes object"))
            }
            _ => result,
        }
    }

    pub fn place(
        &mut self,
        node: Node,
        parsed: Parsed,
        inherited: Type<'_>,
        source: impl FnOnce(Option<&mut Packer>) -> Source,
    ) {
        let own = type_of(&node);
        let has_metadata = node.at(&["metadata"]).is_map();
        let needs = &self.context.needs;
        let id = match ((own.0.or(inherited.0), own.1.or(inherited.1)), &self.member.role) {
            _ if !has_metadata => {
                if own.1.is_some() {
                    self.batch.hint =
                        Some("it is part of an object at most: save the whole object, with its `metadata`");
                }
                return;
            }
            ((Some(api_version), Some(kind)), _) => find_kind(needs, api_version, kind),
            (_, Role::Resource(resource)) => needs.find_plural(&resource.group, &resource.plural),
            (_, Role::InsightsObject(object)) => needs.kinds.iter().position(|kind| object.is(kind)),
            ((None, Some(kind)), _) => {
                needs.find_kind("", kind).or(needs.kinds.iter().position(|known| &*known.kind == kind))
            }
            ((api_version, None), _) => {
                self.batch.hint = Some("its objects do not state their `kind`");
                if !self.has_kindless && node.at(&["metadata", "name"]).scalar().is_some() {
                    self.has_kindless = api_version.is_none();
                    loss::note_kindless(needs, self.member, api_version, source(None).start.line, self.batch);
                }
                return;
            }
        };
        self.count += 1;
        if let Some(id) = id.filter(|&id| self.is_needed(id, &node)) {
            let kind = &needs.kinds[id];
            let api_version = own.0.or(inherited.0).filter(|version| **version != *kind.api_version);
            let api_version = api_version.map_or_else(|| kind.api_version.clone(), Into::into);
            // A Secret's text must not live on beside its neighbours'.
            let source = source((&*kind.kind != "Secret").then_some(&mut self.packer));
            let object = self.build(node, parsed, source, (api_version, kind.kind.clone()), &kind.fields);
            let object = Object { namespace: object.namespace.filter(|_| kind.namespaced), ..object };
            self.batch.intake.objects.push((id, object.into()));
        }
    }

    fn is_needed(&self, id: KindId, node: &Node) -> bool {
        let field = |key: &str| node.at(&["metadata", key]).scalar();
        let admits =
            |scope: &Scope| scope.admits(field("namespace"), Some(field("name").unwrap_or_default()));
        self.context.needs.kinds[id].scopes.iter().any(admits)
    }

    pub fn build(
        &self,
        mut node: Node,
        parsed: Parsed,
        mut source: Source,
        (api_version, kind): (Arc<str>, Arc<str>),
        fields: &Arc<Projection>,
    ) -> Object {
        let metadata = node.at(&["metadata"]);
        let field = |key: &str| metadata.at(&[key]).scalar();
        let standing = match metadata.child("creationTimestamp") {
            Some(time) if time.is_null() && field("uid").is_none() => Standing::Generated,
            _ if ["uid", "resourceVersion", "creationTimestamp"]
                .into_iter()
                .any(|key| field(key).is_some()) =>
            {
                Standing::Applied
            }
            _ if self.member.file.provenance == Provenance::Loose => Standing::Bare,
            _ => Standing::Applied,
        };
        let (namespace, name, uid) = (
            field("namespace").map(Into::into),
            field("name").unwrap_or_default().into(),
            field("uid").map(Into::into),
        );
        let resource_version = field("resourceVersion").and_then(|version| version.parse().ok());
        let body = OnceLock::new();
        if &*kind == "Secret" {
            // Neither the values nor the text that holds them are kept, whatever a policy declares.
            if parsed != Parsed::Whole {
                node = json::parse(&source.text.bytes(), fields, &self.context.limits).unwrap_or_default();
            }
            Projection::of(["metadata", "type"]).prune(&mut node);
            source.text = Text::plain(&[]);
        }
        if parsed == Parsed::Whole || &*kind == "Secret" {
            fields.prune(&mut node);
            body.get_or_init(|| node);
        }
        Object {
            api_version,
            kind,
            namespace,
            name,
            uid,
            resource_version,
            standing,
            source,
            data_files: Vec::new(),
            body,
            fields: fields.clone(),
            is_sifted: parsed == Parsed::Sifted,
        }
    }
}

/// The needed kind that an object states, if it states only one.
pub(crate) fn stated_kind(needs: &Needs, fields: &[Entry]) -> Option<KindId> {
    let only = |name: &str| {
        let mut values = fields.iter().filter(|(key, _)| &**key == name);
        values.next().filter(|_| values.next().is_none())?.1.text()
    };
    find_kind(needs, only("apiVersion")?, only("kind")?)
}

/// Also by a kind in the wrong case or with spaces around it, and by a group without its version.
fn find_kind(needs: &Needs, api_version: &str, kind: &str) -> Option<KindId> {
    let (api_version, kind) = (api_version.trim(), kind.trim());
    let group = match group_of(api_version) {
        group if group.is_empty() && api_version.contains('.') => api_version,
        // Early OpenShift 4 served the machine API under the upstream group.
        "cluster.k8s.io" if kind.starts_with("Machine") => "machine.openshift.io",
        group => group,
    };
    let in_any_case = || {
        needs.kinds.iter().position(|known| known.kind.eq_ignore_ascii_case(kind) && known.group() == group)
    };
    needs.find_kind(group, kind).or_else(in_any_case)
}

/// An install-config has no `kind`. A fragment with only its machine pools counts too.
fn is_install_config(node: &Node) -> bool {
    let has = |key: &str| node.child(key).is_some();
    let has_pools = node.at(&["controlPlane"]).is_map() || !node.at(&["compute"]).items().is_empty();
    has("baseDomain") && (has("platform") || has("metadata"))
        || has_pools && (has("apiVersion") || has("platform") || node.entries().len() <= 2)
}
