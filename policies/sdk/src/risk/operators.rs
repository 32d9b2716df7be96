//! Operators installed through the Operator Lifecycle Manager.

use super::Condition;
use crate::{Input, Need, kinds};

/// For [`operator`] and [`operator_where`].
pub const OPERATORS: Need = kinds::CLUSTER_SERVICE_VERSION.fields(&["status.reason"]);

/// One of the operators `names` is installed, in any phase. A name is the part of a
/// ClusterServiceVersion's name before the first dot. Needs [`OPERATORS`].
pub fn operator(input: &Input, claim: &str, names: &[&str]) -> Condition {
    operator_where(input, claim, |name| name.split_once('.').is_some_and(|(name, _)| names.contains(&name)))
}

/// The name of some ClusterServiceVersion passes `test`. The copies that OLM spreads over other
/// namespaces do not count. Needs [`OPERATORS`].
pub fn operator_where(input: &Input, claim: &str, test: impl Fn(&str) -> bool) -> Condition {
    Condition::any(input, &OPERATORS, claim, |version| {
        let counts = test(version.name()) && !version.get("status.reason").is("Copied");
        counts.then(|| version.get("metadata.name"))
    })
}

/// The build time in a name such as `ptp-operator.v4.18.0-202503121533`, if it names `operator`.
pub fn build_stamp<'a>(name: &'a str, operator: &str) -> Option<&'a str> {
    let (minor, stamp) = name.strip_prefix(operator)?.strip_prefix(".v4.")?.split_once(".0-")?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    (is_number(minor) && is_number(stamp)).then_some(stamp)
}
