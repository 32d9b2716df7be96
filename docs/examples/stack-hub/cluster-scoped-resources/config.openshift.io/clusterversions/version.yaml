apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
  resourceVersion: "4101"
  uid: 00000000-0000-4000-8000-000000000001
spec:
  channel: stable-4.14
status:
  desired:
    version: 4.14.1
  history:
  - state: Completed
    version: 4.14.1
  - state: Completed
    version: 4.13.17
