apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata:
  name: cluster
  resourceVersion: "4102"
  uid: 00000000-0000-4000-8000-000000000002
spec:
  cloudConfig:
    key: config
    name: cloud-provider-config
status:
  infrastructureName: heron-7kq2m
  platformStatus:
    azure:
      cloudName: AzureStackCloud
    type: Azure
