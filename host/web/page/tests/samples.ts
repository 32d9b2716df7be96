export const ROOT_VOLUME = "openstack-root-volume-zone";

/** An OpenStack machine. Without `volumeZone`, it is at risk. */
export function machine(name: string, volumeZone?: string): string {
  return `apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: ${JSON.stringify(name)}
  namespace: openshift-machine-api
spec:
  providerSpec:
    value:
      kind: OpenstackProviderSpec
      availabilityZone: rack-a
      rootVolume:
        diskSize: 40
${volumeZone ? `        availabilityZone: ${volumeZone}\n` : ""}`;
}

export function file(name: string, text: string) {
  return { name, mimeType: "text/plain", buffer: Buffer.from(text) };
}
