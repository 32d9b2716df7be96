//! Azure's clouds, the two copies of the cloud config, and what the cloud provider logs.

use crate::{Field, Hit, Input, LogNeed, Need, Object, kinds};

/// The public cloud, as [`Cluster::cloud`](crate::Cluster::cloud) spells it.
pub const PUBLIC: &str = "AzurePublicCloud";
/// Azure Government.
pub const GOVERNMENT: &str = "AzureUSGovernmentCloud";
/// Azure in China.
pub const CHINA: &str = "AzureChinaCloud";
/// Azure Stack Hub.
pub const STACK_HUB: &str = "AzureStackCloud";

/// The cloud config that the user edits. Declare its settings as `data.*.NAME`.
pub const USER_CONFIG: Need = kinds::CONFIG_MAP.namespace("openshift-config").named(USER_CONFIG_NAME);
const USER_CONFIG_NAME: &str = "cloud-provider-config";

/// Says where the user's cloud config is. [`user_config`] needs it.
pub const CONFIG_REFERENCE: Need = kinds::INFRASTRUCTURE.fields(&["spec.cloudConfig"]);

/// The copy that an operator derives and the cloud controller reads. Declare its settings as
/// `data[cloud.conf].NAME`.
pub const EFFECTIVE_CONFIG: Need =
    kinds::CONFIG_MAP.namespace("openshift-cloud-controller-manager").named("cloud-conf");

/// The cloud controller's log.
pub const CONTROLLER_LOG: LogNeed = LogNeed::container(
    "openshift-cloud-controller-manager",
    "azure-cloud-controller-manager-",
    "cloud-controller-manager",
);

/// The document in a narrowed [`USER_CONFIG`]. `None` also when the cluster reads another ConfigMap.
pub fn user_config<'a>(input: &'a Input, need: &Need) -> Option<Field<'a>> {
    let config_map = input.object(need).filter(|_| other_user_config(input).is_none())?;
    Some(config_map.get("data").key(referenced(input, "spec.cloudConfig.key").unwrap_or("config")))
}

/// The ConfigMap that the cluster reads in place of [`USER_CONFIG`]. A need's name is fixed, so to read
/// this one a policy would have to ask for every ConfigMap in its namespace.
pub fn other_user_config(input: &Input) -> Option<&str> {
    referenced(input, "spec.cloudConfig.name").filter(|name| *name != USER_CONFIG_NAME)
}

fn referenced<'a>(input: &'a Input, path: &'a str) -> Option<&'a str> {
    Some(input.object(&CONFIG_REFERENCE)?.get(path).text()).filter(|text| !text.is_empty())
}

/// For a need that declares `cloud`, which every real config names. A config with none of the declared
/// settings was cut off or blanked, or is a stub, so its defaults prove nothing.
pub fn is_readable(config: &Field) -> bool {
    config.is_map() && !config.is_empty()
}

/// The document in a narrowed [`EFFECTIVE_CONFIG`].
pub fn effective_config<'a>(input: &'a Input, need: &Need) -> Option<Field<'a>> {
    Some(input.object(need)?.get("data[cloud.conf]"))
}

/// The VM behind a Node, from `spec.providerID`. `None` when Azure's provider did not register it.
pub fn vm_of(node: &Object) -> Option<&str> {
    node.get("spec.providerID").text().strip_prefix("azure://")?.rsplit('/').next()
}

/// A log phrase for [`vm_not_found`]: the start of the cloud provider's own message.
pub const VM_LOOKUP: &str = "Virtual machine ";
/// A log phrase for [`vm_not_found`]: a VM's path in the answer of Azure's API.
pub const VM_RESOURCE: &str = "Microsoft.Compute/virtualMachines/";

/// The name of the VM that this line says does not exist. Ask for one following line, since
/// these messages are long enough to be wrapped.
pub fn vm_not_found(hit: &Hit) -> Option<String> {
    let parts = [&hit.text].into_iter().chain(&hit.after).flat_map(|line| line.split([' ', '\\']));
    let unwrapped: String = parts.collect();
    if hit.text.contains(VM_LOOKUP)
        && let Some((_, quoted)) = unwrapped.split_once("Virtualmachine\"")
        && let Some((name, rest)) = quoted.split_once('"')
        && rest.starts_with("notfound")
    {
        return Some(name.into());
    }
    let name = hit.word_after(VM_RESOURCE)?.split(['/', '?', ':', ',']).next()?;
    unwrapped.contains("ResourceNotFound").then(|| name.into())
}
