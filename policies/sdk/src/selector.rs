use crate::Field;

/// A Kubernetes label selector, read once so that it can be tried on thousands of objects.
pub struct Selector<'a>(Vec<Requirement<'a>>);

struct Requirement<'a> {
    key: &'a str,
    operator: &'a str,
    values: Vec<&'a str>,
}

impl<'a> Selector<'a> {
    /// Reads the `matchLabels` and `matchExpressions` of `selector`.
    pub fn new(selector: &Field<'a>) -> Self {
        let labels = selector.get("matchLabels").entries().map(|(key, value)| Requirement {
            key,
            operator: "In",
            values: vec![value.text()],
        });
        let expressions = selector.get("matchExpressions").items().map(|expression| Requirement {
            key: expression.get("key").text(),
            operator: expression.get("operator").text(),
            values: expression.get("values").items().map(|value| value.text()).collect(),
        });
        Self(labels.chain(expressions).collect())
    }

    /// Whether it selects an object with these `metadata.labels`. An empty selector selects
    /// nothing, which is how the machine config operator treats it.
    pub fn selects(&self, labels: &Field<'a>) -> bool {
        !self.0.is_empty() && self.0.iter().all(|requirement| requirement.is_met_by(labels))
    }
}

impl<'a> Requirement<'a> {
    fn is_met_by(&self, labels: &Field<'a>) -> bool {
        let exists = labels.value().get(self.key).is_some();
        // Read through its own field, an anonymised value withdraws what rests on it.
        let is_listed = || exists && self.values.contains(&labels.key(self.key).text());
        match self.operator {
            "In" => is_listed(),
            "NotIn" => !is_listed(),
            "Exists" => exists,
            "DoesNotExist" => !exists,
            _ => false,
        }
    }
}
