apiVersion: v1
kind: ConfigMap
metadata: {name: c, namespace: a}
data:
  quoted: "cloud: x\naadClientSecret: |\n\
    \  made-up\nurl: https://user:made-up@example.com\n"
  json: '{"password": "made up", "token":{"a": [1]}, "next": "Bearer made-up-made-up"}'
  shell: "a: b\nrun: ansible_ssh_pass='made up' next"
