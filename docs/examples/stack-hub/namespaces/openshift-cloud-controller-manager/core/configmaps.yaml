apiVersion: v1
items:
- apiVersion: v1
  data:
    cloud.conf: |
      {
        "cloud": "AzureStackCloud",
        "aadClientId": "",
        "aadClientSecret": "",
        "resourceGroup": "heron-7kq2m-rg",
        "location": "north",
        "loadBalancerSku": "basic"
      }
    endpoints: '{"name":"HybridEnvironment","resourceManagerEndpoint":"https://management.north.example.com"}'
  kind: ConfigMap
  metadata:
    name: cloud-conf
    namespace: openshift-cloud-controller-manager
    resourceVersion: "4104"
    uid: 00000000-0000-4000-8000-000000000004
kind: ConfigMapList
