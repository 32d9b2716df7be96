# The workers of rack A.
apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata:
  name: heron-worker-a
  namespace: openshift-machine-api
spec:
  replicas: 3
  template:
    spec:
      providerSpec:
        value:
          apiVersion: machine.openshift.io/v1alpha1
          kind: OpenstackProviderSpec
          availabilityZone: rack-a
          flavor: large
          rootVolume:
            diskSize: 120 # GiB
            volumeType: ssd
