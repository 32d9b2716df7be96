//! What a report rests on: the subject of the input, and what the user chose.

use forewarn_cluster::Snapshot;
use forewarn_cluster::needs::group_of;
use forewarn_cluster::object::{Object, Standing};
use forewarn_contract::{LogSource, OWN_GROUP, ObjectNeed, Phase, Role, Updates};
use forewarn_document::source::Provenance;
use forewarn_report::{Basis, PolicyResult, Subject, Verdict};

use super::{Checker, Situation};
use crate::policy::Policy;

const INSTALL_KIND: &str = "Install";
const INSTALLER: &str = "openshift-install";

pub(super) fn of(
    checker: &Checker,
    snapshot: &Snapshot,
    situation: &Situation,
    results: &[PolicyResult],
) -> Basis {
    let subject = subject(snapshot, situation);
    // Whoever names a policy wants to hear why it cannot answer.
    let is_beyond = |result: &&PolicyResult| {
        subject != Subject::Cluster
            && result.verdict == Verdict::Unknown
            && result.findings.is_empty()
            && !checker.policies.were_named()
            && checker
                .policies
                .find(&result.id)
                .is_ok_and(|policy| !can_speak(policy, subject, snapshot, situation))
    };
    let configured = checker.policies.iter().filter(|policy| checker.settings.json(policy.id()) != "{}");
    let refused = situation.facts.proposed.as_ref().filter(|_| situation.route.is_refused);
    Basis {
        subject,
        policies_left_out: checker.policies.left_out(),
        configured: configured.map(|policy| policy.id().into()).collect(),
        refused_target: refused.map(|target| target.value.to_string()),
        beyond_input: results.iter().filter(is_beyond).map(|result| result.id.clone()).collect(),
        stale_update_data: (snapshot.rest.observed_at.as_deref())
            .filter(|_| subject == Subject::Cluster)
            .and_then(|observed| checker.updates.staleness(&situation.facts, observed)),
    }
}

fn subject(snapshot: &Snapshot, situation: &Situation) -> Subject {
    let (rest, kinds) = (&snapshot.rest, &snapshot.kinds);
    let objects = || kinds.iter().flat_map(|kind| &kind.objects);
    let is_install = |object: &Object| is_own(&object.api_version) && &*object.kind == INSTALL_KIND;
    let mut firsts = kinds.iter().filter_map(|kind| kind.objects.first());
    if situation.facts.phase != Phase::Running && firsts.any(|object| is_install(object)) {
        return Subject::Install;
    }
    let has_files =
        objects().next().is_some() || !rest.install_configs.is_empty() || !rest.inventories.is_empty();
    let is_collected = !rest.logs.is_empty() || kinds.iter().any(|kind| !kind.deferred.is_empty());
    match has_files && !is_collected && objects().all(|object| is_manifest(object)) {
        true => Subject::Manifests,
        false => Subject::Cluster,
    }
}

fn is_own(api_version: &str) -> bool {
    group_of(api_version) == OWN_GROUP
}

fn is_manifest(object: &Object) -> bool {
    let is_unapplied = match object.standing {
        Standing::Applied => false,
        Standing::Generated => true,
        Standing::Bare => object.body().at(&["status"]).entries().is_empty() && &*object.kind != "Event",
    };
    is_unapplied && object.source.file.provenance == Provenance::Loose && !is_own(&object.api_version)
}

/// Whether more input on the same subject could decide the policy.
fn can_speak(policy: &Policy, subject: Subject, snapshot: &Snapshot, situation: &Situation) -> bool {
    let (needs, rest) = (&policy.description.needs, &snapshot.rest);
    let is_given = |need: &ObjectNeed| snapshot.objects(need).next().is_some();
    let reads_the_plan = !needs.install_config.is_empty() && !rest.install_configs.is_empty()
        || !needs.inventory.is_empty() && !rest.inventories.is_empty();
    match subject {
        Subject::Cluster => true,
        Subject::Manifests => {
            let is_asked = situation.route.target.is_some()
                && !situation.route.is_install
                && policy.description.scope.updates != Updates::Ignored;
            let is_written = |need: &ObjectNeed| {
                need.gated || !need.fields.iter().any(|field| field.starts_with("status"))
            };
            let reads_a_manifest = policy.listing.role == Role::Cause
                && policy.listing.search.as_ref().is_none_or(|search| search.phrases.is_empty())
                && needs.objects.iter().any(|need| is_written(need) && is_given(need));
            reads_the_plan || is_asked || reads_a_manifest
        }
        Subject::Install => {
            reads_the_plan
                || needs
                    .objects
                    .iter()
                    .any(|need| is_own(&need.api_version) && need.kind != "MachineError" && is_given(need))
                || needs
                    .logs
                    .iter()
                    .any(|need| matches!(&need.source, LogSource::Program(name) if name == INSTALLER))
        }
    }
}
