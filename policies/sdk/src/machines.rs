//! The provider spec of Machines, MachineSets and the ControlPlaneMachineSet, and their roles.

use crate::{Field, Fix, Object, kinds};

/// Field paths for [`Need::fields`](crate::Need::fields): those in brackets lie inside the kind's
/// provider spec, and any that follow start at the object's root.
///
/// ```
/// use forewarn_sdk::prelude::*;
///
/// const MACHINES: Need = kinds::MACHINE.fields(provider_fields!(Machine["vmSize"], "status.phase"));
/// ```
#[macro_export]
macro_rules! provider_fields {
    (Machine $($paths:tt)+) => { $crate::provider_fields!("spec" $($paths)+) };
    (MachineSet $($paths:tt)+) => { $crate::provider_fields!("spec.template.spec" $($paths)+) };
    (ControlPlaneMachineSet $($paths:tt)+) => {
        $crate::provider_fields!("spec.template.machines_v1beta1_machine_openshift_io.spec" $($paths)+)
    };
    ($spec:literal [$($inner:literal),*] $(, $outer:expr)* $(,)?) => {
        &[
            concat!($spec, ".providerSpec.value.kind"),
            $(concat!($spec, ".providerSpec.value.", $inner),)*
            $($outer,)*
        ]
    };
}

/// The field path of a ControlPlaneMachineSet's failure domains, which are listed by platform.
pub const FAILURE_DOMAINS: &str = "spec.template.machines_v1beta1_machine_openshift_io.failureDomains";

/// The field path that [`is_control_plane`] reads.
pub const ROLE: &str = "metadata.labels[machine.openshift.io/cluster-api-machine-role]";

/// The provider spec of a Machine, or of the template of either kind of set.
pub fn provider_spec(object: &Object) -> Field<'_> {
    let spec = match object.kind() {
        kind if kind == kinds::MACHINE.kind => "spec",
        kind if kind == kinds::MACHINE_SET.kind => "spec.template.spec",
        _ => "spec.template.machines_v1beta1_machine_openshift_io.spec",
    };
    object.get(spec).get("providerSpec.value")
}

/// Whether a provider spec is of this kind. `None` when there is no spec to tell by.
///
/// Controllers do not insist on `kind`, so a spec without one is taken for the cluster's platform:
/// pass the answer of [`Cluster::is_on`](crate::Cluster::is_on).
pub fn is_of_kind(spec: &Field<'_>, kind: &str, on_platform: Option<bool>) -> Option<bool> {
    match spec.key_in_any_case("kind").text() {
        "" => on_platform.filter(|_| spec.is_map()),
        written => Some(written.eq_ignore_ascii_case(kind)),
    }
}

/// Whether a ControlPlaneMachineSet acts on its Machines. Declare `spec.state`.
pub fn is_active(set: &Object) -> bool {
    set.is_applied() && set.get("spec.state").is("Active")
}

/// A fix to a provider spec. It needs review only on an active ControlPlaneMachineSet, since no
/// other edit makes a controller replace a running machine.
pub fn provider_spec_fix(object: &Object, summary: impl Into<String>) -> Fix {
    match is_active(object) {
        true => {
            Fix::needs_review(summary, "the set is active, and replaces each master that differs from it")
        }
        false => Fix::safe(summary),
    }
}

/// Whether a Machine belongs to the control plane. Declare [`ROLE`].
pub fn is_control_plane(machine: &Object) -> bool {
    match machine.get(ROLE).text() {
        "" => machine.name().contains("master-"),
        role => role == "master",
    }
}

/// The place that a control plane Machine fills: the end of its name.
pub fn index(machine: &Object) -> &str {
    machine.name().rsplit('-').next().unwrap_or_default()
}

/// Whether a ControlPlaneMachineSet made this Machine: it puts five random characters before the index.
pub fn is_replacement(machine: &Object) -> bool {
    machine.name().rsplit('-').nth(1).is_some_and(|suffix| suffix.len() == 5)
}
