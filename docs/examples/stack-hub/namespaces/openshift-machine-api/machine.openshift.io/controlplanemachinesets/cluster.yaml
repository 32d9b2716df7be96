apiVersion: machine.openshift.io/v1
kind: ControlPlaneMachineSet
metadata:
  name: cluster
  namespace: openshift-machine-api
  resourceVersion: "4105"
  uid: 00000000-0000-4000-8000-000000000005
spec:
  replicas: 3
  state: Active
  template:
    machineType: machines_v1beta1_machine_openshift_io
    machines_v1beta1_machine_openshift_io:
      spec:
        providerSpec:
          value:
            apiVersion: machine.openshift.io/v1beta1
            kind: AzureMachineProviderSpec
            location: north
            vnet: heron-7kq2m-vnet
