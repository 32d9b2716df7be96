use std::ops::Deref;

use serde_json::Value;

use crate::bindings::input as wit;
use crate::{Cluster, Coverage, Inventory, LogNeed, Logs, Missing, Need, Object, Policy};

/// What the host knows of one cluster, limited to the policy's declared needs.
pub struct Input {
    /// Platform, versions and the update in question.
    pub cluster: Cluster,
    /// Every install-config seen, as a file or as the cluster's stored copy.
    pub install_configs: Vec<InstallConfig>,
    /// Every Ansible inventory seen.
    pub inventories: Vec<Inventory>,
    policy: &'static Policy,
    objects: Vec<Objects>,
    logs: Vec<Logs>,
    settings: Value,
}

impl Input {
    pub(crate) fn new(policy: &'static Policy, input: wit::Input) -> Self {
        let install_config = |config: wit::InstallConfig| InstallConfig {
            object: Object::new("install-config", config.document, None),
            stored: config.stored,
        };
        Self {
            cluster: Cluster::new(input.cluster),
            install_configs: input.install_configs.into_iter().map(install_config).collect(),
            inventories: input.inventories.into_iter().map(Inventory::new).collect(),
            policy,
            objects: policy.objects.iter().zip(input.objects).map(Objects::new).collect(),
            logs: input.logs.into_iter().map(Logs::new).collect(),
            settings: serde_json::from_str(&input.settings).unwrap_or_default(),
        }
    }

    /// The objects that `need` asks for.
    ///
    /// # Panics
    /// If `need` is not listed in [`Policy::objects`].
    pub fn objects(&self, need: &Need) -> &Objects {
        let declared = || self.policy.objects.iter();
        match declared()
            .position(|it| std::ptr::eq(it, need))
            .or_else(|| declared().position(|it| it == need))
        {
            Some(index) => &self.objects[index],
            None => panic!("this need of {} is not listed in `Policy::objects`", need.kind),
        }
    }

    /// The one object that a need by name asks for.
    pub fn object(&self, need: &Need) -> Option<&Object> {
        self.objects(need).first()
    }

    /// The log lines that `need` asks for.
    ///
    /// # Panics
    /// If `need` is not listed in [`Policy::logs`].
    pub fn logs(&self, need: &LogNeed) -> &Logs {
        match self.policy.logs.iter().position(|declared| declared == need) {
            Some(index) => &self.logs[index],
            None => panic!("this log need is not listed in `Policy::logs`"),
        }
    }

    /// A setting that the user gave; null if not.
    pub fn setting(&self, key: &str) -> &Value {
        &self.settings[key]
    }

    /// Whether the issue is one of certain platforms, and the cluster's is not known.
    pub(crate) fn lacks_platform(&self) -> bool {
        !self.policy.platforms.is_empty() && self.cluster.platform.is_none()
    }

    /// The objects from which a redacted value was read, with the way to get them whole.
    pub(crate) fn tainted(&self) -> Vec<(&Object, Missing)> {
        let sets = self.objects.iter().flat_map(|set| set.iter().map(move |object| (object, Some(set))));
        let configs = self.install_configs.iter().map(|config| (&config.object, None));
        sets.chain(configs)
            .filter(|(object, _)| object.tainted.get())
            .map(|(object, set)| (object, set.map_or_else(Missing::install_config, Objects::missing)))
            .collect()
    }
}

/// The objects of one need, as a slice, and how complete they are.
pub struct Objects {
    objects: Vec<Object>,
    coverage: Coverage,
    missing: Missing,
}

impl Objects {
    fn new((need, set): (&Need, wit::ObjectSet)) -> Self {
        let mut objects = Vec::with_capacity(set.objects.len());
        set.objects.into_iter().for_each(|it| objects.push(Object::new(need.kind, it, objects.last())));
        Self { objects, coverage: set.coverage, missing: set.missing }
    }

    /// How much of the need the data covers.
    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// Whether every such object is here. Only then does "none found" mean "none exists".
    pub fn is_complete(&self) -> bool {
        self.coverage == Coverage::Complete
    }

    /// What to report when these objects do not suffice.
    pub fn missing(&self) -> Missing {
        self.missing.clone()
    }

    /// The object of this name.
    pub fn named(&self, name: &str) -> Option<&Object> {
        self.iter().find(|object| object.name() == name)
    }
}

impl Deref for Objects {
    type Target = [Object];

    fn deref(&self) -> &[Object] {
        &self.objects
    }
}

/// An install-config, read like any [`Object`].
pub struct InstallConfig {
    object: Object,
    /// It is the copy in the ConfigMap `cluster-config-v1`, which shows install time only.
    pub stored: bool,
}

impl Deref for InstallConfig {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Missing {
    /// For when no install-config was supplied.
    pub fn install_config() -> Self {
        Self::new("the install-config", "oc get configmap cluster-config-v1 -n kube-system -o yaml")
    }
}
