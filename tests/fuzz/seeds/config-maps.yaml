apiVersion: v1
items:
- apiVersion: v1
  data:
    config: "{\n\t\"cloud\": \"AzureStackCloud\",\n\t\"aadClientSecret\":
      \"s3cret\",\n\t\"vmType\": \"\"\n}\n"
    config.yaml: |
      outer: &a
        list: [1, 0x1f, yes]
      other: *a
  kind: ConfigMap
  metadata: {name: cloud-provider-config, namespace: openshift-config, uid: "1"}
kind: ConfigMapList
---
apiVersion: v1
baseDomain: example.com
metadata:
  name: café
platform:
  azure: {cloudName: AzureStackCloud}
pullSecret: '{"auths": {}}'
