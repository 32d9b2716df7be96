// Entry point 0, as Gatekeeper's convention has it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inventory, load } from "./program.js";

function controlPlane(state, value) {
  const providerSpec = { value: { kind: "AzureMachineProviderSpec", location: "westeurope", ...value } };
  return {
    apiVersion: "machine.openshift.io/v1",
    kind: "ControlPlaneMachineSet",
    metadata: { name: "cluster", namespace: "openshift-machine-api" },
    spec: { state, template: { machines_v1beta1_machine_openshift_io: { spec: { providerSpec } } } },
  };
}

function clusterVersion(version, desired) {
  return {
    apiVersion: "config.openshift.io/v1",
    kind: "ClusterVersion",
    metadata: { name: "version" },
    spec: desired ? { desiredUpdate: { version: desired } } : {},
    status: { desired: { version }, history: [{ state: "Completed", version }] },
  };
}

function machine(index) {
  return {
    apiVersion: "machine.openshift.io/v1beta1",
    kind: "Machine",
    metadata: { name: `worker-${index}`, namespace: "openshift-machine-api" },
    spec: { providerSpec: { value: { kind: "AzureMachineProviderSpec", vmSize: "Standard_D4s_v3" } } },
  };
}

const machines = (count) => Array.from({ length: count }, (_, index) => machine(index));
const sound = controlPlane("Active", { vmSize: "Standard_D8s_v3" });
const broken = controlPlane("Active", {});
const update = (oldObject, object) => ({ operation: "UPDATE", oldObject, object });
const parameters = { clusterVersion: "4.12.10" };
const module = load("azure-cpms-missing-fields");

function violations(input, data = {}, policy = module) {
  policy.setData(data);
  const results = policy.evaluate(input);
  assert.equal(results.length, 1);
  return results[0].result.map(({ msg }) => msg);
}

function assertOne(messages, pattern) {
  assert.equal(messages.length, 1, `${messages}`);
  assert.match(messages[0], pattern);
}

test("what a request introduces is a violation, with or without an inventory", () => {
  const raised = /^azure-cpms-missing-fields \((affected|at-risk)\): .*vmSize/;
  assertOne(violations({ review: update(sound, broken), parameters }), raised);
  assertOne(violations({ review: { object: broken }, parameters }), raised);
  assertOne(violations({ review: update(controlPlane("Inactive", {}), broken), parameters }), raised);
  assertOne(
    violations({ review: update(sound, broken) }, inventory([clusterVersion("4.12.10"), sound])),
    raised,
  );
});

test("the inventory decides the version, also when its objects do not state their type", () => {
  const review = update(sound, broken);
  const untyped = (version) => {
    const { apiVersion, kind, ...object } = clusterVersion(version);
    return { inventory: { cluster: { [apiVersion]: { [kind]: { version: object } } } } };
  };
  for (const version of ["4.11.0", "4.12.10"]) {
    const expected = violations({ review, parameters: { clusterVersion: version } });
    assert.equal(expected.length, version === "4.11.0" ? 0 : 1);
    assert.deepEqual(violations({ review }, untyped(version)), expected);
  }
});

test("repairs, unrelated edits, deletions, subresources and the cluster's controllers go through", () => {
  const relabelled = { ...broken, metadata: { ...broken.metadata, labels: { team: "a" } } };
  const username = "system:serviceaccount:openshift-machine-api:machine-api-controllers";
  for (const review of [
    update(broken, sound),
    update(broken, relabelled),
    { operation: "DELETE", object: broken, oldObject: broken },
    { ...update(sound, broken), subResource: "status" },
    { ...update(sound, broken), userInfo: { username } },
    { operation: "CREATE", object: machine(0) },
  ]) {
    assert.deepEqual(violations({ review, parameters }, inventory([broken])), []);
  }
});

test("asking for an update into a known issue is a violation", () => {
  const config = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "cloud-provider-config", namespace: "openshift-config" },
    data: { config: '{"cloud": "AzureStackCloud", "loadBalancerSku": "basic"}' },
  };
  const policy = load("azure-stack-vm-type");
  const ask = (target) => {
    const review = update(clusterVersion("4.13.20"), clusterVersion("4.13.20", target));
    return violations({ review }, inventory([config]), policy);
  };
  assertOne(ask("4.14.3"), /^azure-stack-vm-type \(at-risk\)/);
  assert.deepEqual(ask("4.13.21"), []);
});

test("errors are violations, and the next call is sound", () => {
  const review = update(broken, sound);
  const text = (json) => new TextEncoder().encode(json).buffer;
  for (const [input, data, pattern] of [
    [undefined, {}, /missing field `review`/],
    ["text", {}, /the input is invalid/],
    [text("{"), {}, /the input is invalid/],
    [text(`{"review": {"object": ${"[".repeat(100_000)}${"]".repeat(100_000)}}}`), {}, /request.object/],
    [{ review: {} }, {}, /request.object: it is missing/],
    [{ review, parameters: { vmsize: "a" } }, {}, /did you mean `vmSize`/],
    [{ review, parameters: { vmSize: 8 } }, {}, /vmSize: 8 is not of type string/],
    [{ review, parameters: { clusterVersion: 4.1 } }, {}, /clusterVersion is invalid/],
    [{ review, parameters: { platform: "Mars" } }, {}, /platform is invalid/],
    [{ review }, { inventory: { cluster: [1] } }, /data.inventory is invalid/],
  ]) {
    const messages = violations(input, data);
    assertOne(messages, /^azure-cpms-missing-fields \(error\): /);
    assert.match(messages[0], pattern);
    assert.deepEqual(violations({ review, parameters }), []);
  }
  assert.match(module.evaluate({ review }, 7)[0].result[0].msg, /no entry point 7/);
  assert.equal(module.evaluate({ objects: [] }, "forewarn/check")[0].result.verdict, "error");
});

test("inventories that double up to 16,384 objects give the same answer", () => {
  const input = { review: update(sound, broken), parameters };
  const expected = violations(input, inventory(machines(1)));
  assert.equal(expected.length, 1);
  for (let count = 2; count <= 16_384; count *= 2) {
    assert.deepEqual(violations(input, inventory(machines(count))), expected);
  }
});

test("memory stays flat over 10,000 calls", (context) => {
  const policy = load("azure-cpms-missing-fields");
  const inventories = [0, 3, 50].map((count) => inventory(machines(count)));
  const calls = [
    [{ review: update(sound, broken), parameters }, 0, (result) => result.length === 1],
    [{ review: update(broken, sound), parameters }, 0, (result) => result.length === 0],
    [
      { review: update(sound, broken), parameters: { vmSize: 8 } },
      0,
      ([it]) => it.details.verdict === "error",
    ],
    [{ objects: [sound, ...machines(3)], parameters }, 1, (result) => result.verdict === "clear"],
  ];
  const run = (count) => {
    for (let index = 0; index < count; index++) {
      if (index % 7 === 0) policy.setData(inventories[index % inventories.length]);
      const [input, entrypoint, isRight] = calls[index % calls.length];
      const [{ result }] = policy.evaluate(input, entrypoint);
      if (!isRight(result)) assert.fail(`call ${index}: ${JSON.stringify(result)}`);
    }
    return policy.mem.buffer.byteLength / 65_536;
  };
  const warm = run(200);
  context.diagnostic(`${warm} pages`);
  assert.equal(run(10_000), warm);
});
