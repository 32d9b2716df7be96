package forewarn

is_gated {
  gate := gates[_]
  gate.kind == input.review.kind.kind
  gate.group == object.get(input.review.kind, "group", "")
  admits(gate, "namespace")
  admits(gate, "name")
}

admits(gate, field) { not gate[field] }

admits(gate, field) { gate[field] == object.get(input.review.object.metadata, field, gate[field]) }

# Gatekeeper caches answers by key, so the key leaves out what changes from one try to the next.
volatile := [[side, "metadata", field] |
  side := ["object", "oldObject"][_]
  field := ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"][_]
]

key := json.marshal(json.remove(json.filter(input.review, [
  "namespace", "object", "oldObject", "operation", "subResource", "userInfo/username"
]), volatile))

reply := external_data({"provider": "forewarn", "keys": [key]}) { is_gated }

values[value] {
  item := reply.responses[_]
  item[0] == key
  value := item[1]
}

violation[{"msg": found.msg, "details": found.details}] {
  found := values[_].violations[_]
}

violation[{"msg": sprintf("forewarn could not judge everything: %v", [fault])}] {
  input.parameters.reportErrors == true
  faults[fault]
}

faults[fault] { fault := values[_].remarks[_] }

faults[fault] { fault := reply.errors[_][1] }

# `status_code` is 0 for a cached answer, so only this tells of a failed call.
faults[fault] {
  fault := reply.system_error
  fault != ""
}
