apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  labels:
    machine.openshift.io/cluster-api-machine-role: master
  name: heron-7kq2m-master-1
  namespace: openshift-machine-api
  resourceVersion: "4107"
  uid: 00000000-0000-4000-8000-000000000007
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
