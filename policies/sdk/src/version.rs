use std::fmt;

/// An OpenShift version, which may be only partly known.
///
/// Comparisons answer `None` where the name of a build does not decide: a bare minor against one
/// of its own releases, or a nightly or OKD build against a numbered release of the same minor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    text: String,
    minor: (u32, u32),
    build: Build,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Build {
    /// Patch, stage and the stage's number, in release order.
    Numbered(u32, Stage, u32),
    /// A nightly, CI or OKD build, by its day.
    Dated(i64),
    /// A bare minor, or a build whose name gives no order.
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    EngineeringCandidate,
    FeatureCandidate,
    ReleaseCandidate,
    Release,
}

/// A change to OpenShift's code, such as a regression or its fix, in one minor.
#[derive(Clone, Copy)]
pub struct Change {
    /// The first numbered release that has it.
    pub release: &'static str,
    /// The day it merged, as `YYYY-MM-DD`, which decides for nightly and OKD builds.
    pub merged: Option<&'static str>,
}

/// A merged change takes up to this long to reach a nightly.
const DAYS_TO_REACH_A_BUILD: i64 = 2;

impl Version {
    /// Reads `4.14.6`, `v3.11`, `4.19.0-ec.2`, `4.19.0-0.nightly-2025-02-14-215306` and the like.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('v');
        let name = text.split('+').next()?;
        let (numbers, suffix) = name.split_once('-').unwrap_or((name, ""));
        let mut numbers = numbers.split('.').map(|number| number.parse::<u32>().ok());
        let minor = (numbers.next()??, numbers.next()??);
        let build = match numbers.next() {
            Some(patch) => Build::parse(patch?, suffix),
            None => Build::Unordered,
        };
        Some(Self { text: text.into(), minor, build })
    }

    /// Major and minor, such as `(4, 14)`. Tuples compare in release order.
    pub fn minor(&self) -> (u32, u32) {
        self.minor
    }

    /// Whether this is `release` or later. Against a bare minor the answer is always known.
    ///
    /// # Panics
    /// If `release` is not a version, which is a mistake in the policy.
    pub fn at_least(&self, release: &str) -> Option<bool> {
        let Some(other) = Self::parse(release) else { panic!("`{release}` is not a version") };
        match (self.build, other.build) {
            _ if self.minor != other.minor => Some(self.minor > other.minor),
            (_, Build::Unordered) => Some(true),
            (Build::Dated(day), Build::Dated(other)) => Some(day >= other),
            (Build::Numbered(a, b, c), Build::Numbered(x, y, z)) => Some((a, b, c) >= (x, y, z)),
            _ => None,
        }
    }

    /// Whether this is older than `release`.
    pub fn before(&self, release: &str) -> Option<bool> {
        self.at_least(release).map(|at_least| !at_least)
    }

    /// Whether this build has `change`. Later minors have it and earlier ones do not; a dated
    /// build of the same minor is judged by its day, and is undecided just after the merge.
    pub fn has(&self, change: Change) -> Option<bool> {
        self.at_least(change.release).or_else(|| {
            let Build::Dated(built) = self.build else { return None };
            match built - day(change.merged?)? {
                ..0 => Some(false),
                0..=DAYS_TO_REACH_A_BUILD => None,
                _ => Some(true),
            }
        })
    }

    /// Whether this build has a `regression` and lacks its `fix`.
    pub fn is_between(&self, regression: Change, fix: Change) -> Option<bool> {
        match (self.has(regression), self.has(fix)) {
            (Some(false), _) | (_, Some(true)) => Some(false),
            (Some(true), Some(false)) => Some(true),
            _ => None,
        }
    }

    /// Whether only the minor is known, as in `4.14`.
    pub fn is_bare_minor(&self) -> bool {
        self.text.matches('.').count() == 1
    }

    /// Whether this is a nightly, CI or OKD build that is named by its date.
    pub fn is_dated(&self) -> bool {
        matches!(self.build, Build::Dated(_))
    }

    /// The version as the cluster spells it.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Build {
    fn parse(patch: u32, suffix: &str) -> Self {
        let candidate = |stage: Stage, number: &str| Some(Self::Numbered(patch, stage, number.parse().ok()?));
        match suffix.split_once('.') {
            _ if suffix.is_empty() => Some(Self::Numbered(patch, Stage::Release, 0)),
            Some(("ec", number)) => candidate(Stage::EngineeringCandidate, number),
            Some(("fc", number)) => candidate(Stage::FeatureCandidate, number),
            Some(("rc", number)) => candidate(Stage::ReleaseCandidate, number),
            _ => suffix.match_indices("-20").find_map(|(at, _)| day(&suffix[at + 1..])).map(Self::Dated),
        }
        .unwrap_or(Self::Unordered)
    }
}

/// Numbers the day at the start of `text`, so that differences are in days.
pub(crate) fn day(text: &str) -> Option<i64> {
    let mut parts = text.split('-').map(|part| part.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    // With March as the first month, the leap day falls at the end of the year.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    Some(365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day)
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap()
    }

    #[test]
    fn releases_compare_by_number_and_stage() {
        let ascending = [
            "3.11.117",
            "4.9.59",
            "4.14.0-ec.2",
            "4.14.0-ec.10",
            "4.14.0-rc.0",
            "4.14.0",
            "4.14.9",
            "4.14.10",
        ];
        for pair in ascending.windows(2) {
            assert_eq!(version(pair[0]).before(pair[1]), Some(true), "{pair:?}");
            assert_eq!(version(pair[1]).at_least(pair[0]), Some(true), "{pair:?}");
        }
    }

    #[test]
    fn unordered_builds_decide_only_across_minors() {
        for text in ["4.17", "4.17.0-okd-scos.16", "4.17.0-0.nightly-2024-08-19-165854"] {
            assert_eq!(version(text).at_least("4.17.3"), None, "{text}");
            assert_eq!(version(text).at_least("4.17"), Some(true), "{text}");
            assert_eq!(version(text).at_least("4.16.40"), Some(true), "{text}");
            assert_eq!(version(text).at_least("4.18.0"), Some(false), "{text}");
        }
    }

    #[test]
    fn dated_builds_compare_with_the_day_of_the_merge() {
        let change = Change { release: "4.19.0-ec.2", merged: Some("2025-01-31") };
        let has = |text| version(text).has(change);
        assert_eq!(has("4.19.0-0.nightly-2025-01-30-235959"), Some(false));
        assert_eq!(has("4.19.0-0.ci-2025-02-02-010101"), None);
        assert_eq!(has("4.19.0-0.nightly-arm64-2025-02-03-010101"), Some(true));
        assert_eq!(has("4.19.0-0.okd-scos-2025-06-01-010101"), Some(true));
        assert_eq!(has("4.18.0-0.nightly-2025-02-14-010101"), Some(false));
    }

    #[test]
    fn other_text_is_no_version() {
        for text in ["", "4", "latest", "4.x", "4.14.z"] {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }
}
