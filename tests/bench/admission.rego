# The webhook's rule for openstack-root-volume-zone, as a Rego author would write it.
# The input is an AdmissionReview. The context is either keyed as Gatekeeper keys it, in
# `data.inventory`, or the List that the other benchmarks read, in `data.cluster`.
package admission

import data.main

infrastructure := data.inventory.cluster["config.openshift.io/v1"].Infrastructure.cluster

infrastructure := [item | some item in data.cluster.items; item.kind == "Infrastructure"][0]

lacks_zone(machine) if main.volume_lacks_zone(machine.spec.providerSpec.value)

warnings contains $"openstack-root-volume-zone: {input.request.object.metadata.name}" if {
	infrastructure.status.platformStatus.type == "OpenStack"
	input.request.operation in {"CREATE", "UPDATE"}
	lacks_zone(input.request.object)
	not lacks_zone(input.request.oldObject)
}

review := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": true, "warnings": warnings},
}
