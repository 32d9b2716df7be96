use crate::bindings::input as wit;

/// An Ansible inventory, with ranges expanded and the declared variables resolved.
pub struct Inventory {
    pub(crate) handle: u32,
    /// Whether any group sets any variable. If not, this is only a fragment of an inventory.
    pub has_group_variables: bool,
    /// The declared variables that some group sets.
    pub variables: Vec<Variable>,
    /// Every host.
    pub hosts: Vec<Host>,
}

/// A host of an inventory.
pub struct Host {
    pub(crate) handle: u32,
    /// The address that Ansible connects to, which need not be the host's own name.
    pub name: String,
    /// Its groups and their ancestors.
    pub groups: Vec<String>,
    /// The declared variables, after Ansible's precedence.
    pub variables: Vec<Variable>,
}

/// An Ansible variable, as one host or the inventory's groups have it.
pub struct Variable {
    pub(crate) owner: u32,
    /// Its name.
    pub name: String,
    /// Its value, without quotes.
    pub value: String,
    /// The group that sets it; `None` when the host itself does.
    pub group: Option<String>,
    /// The value holds a template expression, so what Ansible would use is unknown.
    pub templated: bool,
}

impl Inventory {
    pub(crate) fn new(inventory: wit::Inventory) -> Self {
        let host = |host: wit::Host| Host {
            handle: host.handle,
            name: host.name,
            groups: host.groups,
            variables: Variable::all(host.handle, host.variables),
        };
        Self {
            handle: inventory.handle,
            has_group_variables: inventory.has_group_variables,
            variables: Variable::all(inventory.handle, inventory.variables),
            hosts: inventory.hosts.into_iter().map(host).collect(),
        }
    }

    /// A variable that some group sets.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

impl Host {
    /// A variable, whether the host sets it or inherits it.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Whether it belongs to `group`, directly or through a child group.
    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|name| name == group)
    }
}

impl Variable {
    fn all(owner: u32, variables: Vec<wit::Variable>) -> Vec<Self> {
        let owned =
            |wit::Variable { name, value, group, templated }| Self { owner, name, value, group, templated };
        variables.into_iter().map(owned).collect()
    }
}
