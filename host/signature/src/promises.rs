//! What a signature can promise not to read, so that a host need not pass it.

use forewarn_contract::{Interest, LogSource, Marks, Needs, Search, Trigger};
use forewarn_rule::kinds::{
    CATALOG_LABEL, CONFIG_DAEMON, Kind, NO_CATALOG_SERVER, NO_UPDATES, READINGS, SUCCEEDED, UNREADY,
    UNSETTLED, WARNING, is_of_config_daemon,
};
use forewarn_rule::{Guard, Look, Source};

use crate::file::File;
use crate::kinds;

/// Most events and pods of a cluster are of no concern. A log or an event may belong to a healthy pod, though.
pub fn interests(file: &File, needs: &Needs) -> Vec<Interest> {
    let looks = &file.look;
    let reads_healthy_pods = looks.iter().any(|look| match look.source {
        Source::Events => look.kinds.is_empty() || look.kinds.iter().any(|kind| kind == "Pod"),
        source => source == Source::Log,
    });
    let reads_daemons = needs.logs.iter().any(is_of_config_daemon);
    let pods: Vec<_> =
        UNREADY.into_iter().chain([CATALOG_LABEL]).chain(reads_daemons.then_some(CONFIG_DAEMON[2])).collect();
    let reads_only_unhealthy = looks.iter().all(|look| judged(look).is_some_and(|kind| kind != Kind::Event));
    let wanted = [
        Some((Kind::Event, marks(&[WARNING], &[]), false)),
        (!reads_healthy_pods).then(|| (Kind::Pod, marks(&pods, &[SUCCEEDED]), looks.iter().any(names_pods))),
        reads_only_unhealthy.then(|| (Kind::Machine, marks(&UNSETTLED, &[]), false)),
    ];
    let interest =
        |(kind, marks, keeps_names)| Some(Interest { need: index_of(kind, needs)?, marks, keeps_names });
    wanted.into_iter().flatten().filter_map(interest).collect()
}

/// A symptom follows its trail only from an object in its state. The journal speaks only for a node that is down.
pub fn triggers(file: &File, needs: &Needs) -> Vec<Trigger> {
    let logs = || 0..needs.logs.len();
    let trigger = match &file.look[..] {
        [look] if look.source == Source::Health && file.other_objects().next().is_none() => {
            judged(look).zip(look.state.as_deref()).and_then(|(kind, state)| {
                let need = index_of(kind, needs)?;
                let objects = (0..needs.objects.len()).filter(|&index| index != need).collect();
                let marks = marks_of_state(kind, state)?;
                Some(Trigger { need, marks, objects, logs: logs().collect(), keeps_one: true })
            })
        }
        looks if looks.iter().all(|look| !matches!(look.source, Source::Journal | Source::Health)) => {
            let is_journal = |&index: &usize| matches!(needs.logs[index].source, LogSource::Journal(_));
            let logs: Vec<_> = logs().filter(is_journal).collect();
            let node = index_of(Kind::Node, needs).zip(marks_of_state(Kind::Node, "not-ready"));
            node.filter(|_| !logs.is_empty()).map(|(need, marks)| Trigger {
                need,
                marks,
                objects: Vec::new(),
                logs,
                keeps_one: false,
            })
        }
        _ => None,
    };
    trigger.into_iter().collect()
}

/// The interpreter notices when it reads objects that only give context. Nearly every look reads the clock,
/// and every event is held against the objects that it may be about.
pub fn on_demand(file: &File, needs: &Needs, search: &Search) -> Vec<usize> {
    if file.update.is_some() || file.look.iter().any(|look| judged(look) == Some(Kind::Event)) {
        return Vec::new();
    }
    let kinds = READINGS.iter().map(|reading| reading.kind).filter(|kind| *kind != Kind::ClusterVersion);
    let is_context = |index: &usize| !search.objects.contains(index) && !search.narrowed.contains(index);
    kinds.filter_map(|kind| index_of(kind, needs)).filter(is_context).collect()
}

/// What each object in this state has. A condition counts as well only with its keys in a server's order.
fn marks_of_state(kind: Kind, state: &str) -> Option<Marks> {
    let unless = |status: &str, conditions: &[&str]| Marks {
        texts: Vec::new(),
        unless: conditions.iter().map(|name| format!(r#""status":"{status}","type":"{name}""#)).collect(),
    };
    Some(match (kind, state) {
        (Kind::ClusterOperator, "unavailable") | (Kind::ApiService, _) => unless("True", &["Available"]),
        (Kind::ClusterOperator, "degraded") => unless("False", &["Degraded"]),
        (Kind::ClusterOperator, "stuck") => unless("False", &["Progressing"]),
        (Kind::ClusterVersion, "failing") => Marks {
            texts: vec!["Failing".into(), "Unable to apply".into()],
            ..unless("False", &["Failing", "Progressing"])
        },
        (Kind::ClusterVersion, "release-refused") => {
            Marks { texts: vec!["ReleaseAccepted".into()], ..unless("True", &["ReleaseAccepted"]) }
        }
        (Kind::ClusterVersion, _) => marks(&NO_UPDATES, &[]),
        // The entries of its history have no reason.
        (Kind::ClusterServiceVersion, _) => marks(&[], &[r#""phase":"Succeeded","reason":"#]),
        (Kind::EtcdMember, "down") => marks(&[r#""health":false"#], &[]),
        (Kind::EtcdMember, "alarm") => marks(&[r#""alarms":"#], &[r#""alarms":[]"#]),
        (Kind::Node, "not-ready") => unless("True", &["Ready"]),
        (Kind::Node, "pressure") => Marks {
            texts: vec!["Pressure".into()],
            ..unless("False", &["DiskPressure", "MemoryPressure", "PIDPressure"])
        },
        (Kind::Node, "config-degraded") => marks(&[r#""Degraded""#, r#""Unreconcilable""#], &[]),
        (_, "not-deleted") => marks(&["deletionTimestamp"], &[]),
        (Kind::Pod | Kind::Job, "failed") => marks(&[r#""Failed""#], &[]),
        (Kind::Pod, _) => marks(&UNREADY, &[SUCCEEDED]),
        (Kind::Machine, _) => marks(&UNSETTLED, &[]),
        (Kind::PersistentVolumeClaim, "unbound") => marks(&[r#""Pending""#, r#""Lost""#], &[]),
        (Kind::CatalogSource, _) => marks(&["TRANSIENT_FAILURE", NO_CATALOG_SERVER], &[]),
        _ => return None,
    })
}

/// The kind whose health the look judges.
fn judged(look: &Look) -> Option<Kind> {
    look.kind.as_deref().filter(|_| look.source == Source::Health).and_then(Kind::named)
}

/// Whether it asks which pods exist. An event counts only if the data holds no object like its own.
fn names_pods(look: &Look) -> bool {
    let is_named = |kind: &str| look.kinds.iter().any(|it| it == kind);
    let reads_events = match look.source {
        Source::Errors => look.kinds.is_empty() || is_named("Pod") || is_named("Event"),
        source => source == Source::Containers || judged(look) == Some(Kind::Event),
    };
    reads_events
        || look.about.as_ref().is_some_and(|about| about.kind == "Pod")
        || matches!(&look.while_unhealthy, Some(Guard::Other(other)) if other.starts_with("Pod/"))
}

fn index_of(kind: Kind, needs: &Needs) -> Option<usize> {
    let wanted = kinds::of_reading(kind.reading());
    needs.objects.iter().position(|need| *need == wanted)
}

fn marks(texts: &[&str], unless: &[&str]) -> Marks {
    let owned = |texts: &[&str]| texts.iter().map(|&text| text.into()).collect();
    Marks { texts: owned(texts), unless: owned(unless) }
}
