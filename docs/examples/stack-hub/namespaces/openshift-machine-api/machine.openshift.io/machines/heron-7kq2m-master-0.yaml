apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  labels:
    machine.openshift.io/cluster-api-machine-role: master
  name: heron-7kq2m-master-0
  namespace: openshift-machine-api
  resourceVersion: "4106"
  uid: 00000000-0000-4000-8000-000000000006
spec:
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: AzureMachineProviderSpec
      location: north
      vmSize: Standard_DS5_v2
      vnet: heron-7kq2m-vnet
status:
  phase: Running
