all:
  children:
    OSEv3:
      vars: {openshift_release: 3.10, openshift_cloudprovider_kind: azure}
      hosts:
        node[1:2]:
          openshift_kubelet_name_override: node.example.com
