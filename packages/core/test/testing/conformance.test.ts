// The conformance suite passes a right backend, and finds each way in which one is made wrong.
import { initProcessGroup } from "@rankwise/core";
import { viewsOf } from "@rankwise/core/backend";
import {
  CONFORMANCE_CASES,
  EXCHANGE_METHODS,
  runConformance,
  runExchange,
} from "@rankwise/core/testing";
import { expect, test } from "vitest";
import { open } from "../open.js";
import { PretendTensor, newerSolo, solo, unsupported } from "../solo-backend.js";

async function resultsOf(backend, options = {}) {
  const group = await initProcessGroup({ backend, rank: 0, worldSize: 1 });
  const results = await runConformance(group, options);
  await group.close();
  expect(results.map(({ name }) => name)).toEqual(
    CONFORMANCE_CASES.filter(options.only ?? (() => true)),
  );
  return results;
}

const failedOf = (results) => results.filter(({ faults }) => faults.length > 0);
const failedCases = async (backendOptions, options, backend = solo) =>
  failedOf(await resultsOf(backend(backendOptions), options));

const only = (pattern) => (name) => pattern.test(name);

// oxfmt-ignore
const NEWER_METHODS = [
  "scan", "scanExclusive", "allReduceWithIndex", "allGatherVarying", "allToAllVarying",
  "allToAllObject", "probe", "messages",
];

test.each([
  ["of version 0.1.0", solo, NEWER_METHODS],
  ["with most newer methods", newerSolo, ["scanExclusive"]],
])("a right backend %s passes every case", async (_, backend, lacking) => {
  const results = await resultsOf(backend());
  expect(failedOf(results)).toEqual([]);
  expect(new Set(results.flatMap(({ lacks }) => lacks ?? []))).toEqual(new Set(lacking));
});

test("runExchange takes every method on a backend of version 0.1.0", async () => {
  const group = await open();
  for (const method of EXCHANGE_METHODS)
    expect(await runExchange(group, { method, count: 3, op: "avg" })).toEqual([]);
});

test.each(NEWER_METHODS.toSpliced(1, 1))("a backend that lists %s must run it", async (method) => {
  const intercept = (operation, execute) => {
    if (operation.method === method) throw unsupported();
    execute();
  };
  await expect(
    resultsOf(newerSolo({ intercept }), { only: (name) => name.startsWith(method) }),
  ).rejects.toThrow(/could not finish.*not on this backend/);
});

test("a method of version 0.1.0 is not excused by leaving it out of the capabilities", async () => {
  const backend = { ...solo(), capabilities: { methods: ["allReduce"] } };
  await expect(resultsOf(backend, { only: only(/^gather:/) })).rejects.toThrow("the method gather");
});

test("tensors go to the device, and each is freed", async () => {
  const live = new Set();
  const devices = new Set();
  const device = {
    upload(data, dtype) {
      const tensor = new PretendTensor(data.slice(), dtype);
      live.add(tensor);
      return tensor;
    },
    download: async (tensor) => new Uint8Array(tensor.host.buffer),
    free: (tensor) => void live.delete(tensor),
  };
  const intercept = (operation, execute) => {
    if (operation.method === "allReduce") devices.add(operation.device);
    execute();
  };
  expect(await failedCases({ devices: ["pretend", "cpu"], intercept }, { device })).toEqual([]);
  expect([...devices]).toEqual(["pretend"]);
  expect(live.size).toBe(0);
});

const flip = (view, index) => (view.data[view.offset + index] += 1);

test.each([
  ["a wrong last element", ({ outputs: [y] }) => y.count > 1000 && flip(y, y.count - 1)],
  ["a modified input", ({ inputs: [x] }) => x.count > 0 && flip(x, 0)],
  [
    "a write past the end",
    ({ outputs: [{ data }] }) => new Uint8Array(data.buffer)[data.byteOffset + data.byteLength]++,
  ],
])("it finds %s", async (_, sabotage) => {
  const intercept = (operation, execute) => {
    execute();
    sabotage(operation);
  };
  const failed = await failedCases({ intercept }, { only: only(/^allToAll: empty/) });
  expect(failed).toHaveLength(2);
  expect(failed[0].faults[0]).toMatch(/"method":"allToAll".*element \d+ of the array is/);
});

test.each([
  ["scan", ({ outputs: [y] }) => y.count > 1000 && flip(y, y.count - 1)],
  ["allReduceWithIndex", ({ outputs: [, indices] }) => indices.count > 0 && flip(indices, 0)],
  ["allGatherVarying", ({ receives: [each] }) => (each.bytes = each.bytes.subarray(4))],
  ["probe", ({ found }) => found && found.length++],
  ["messages", (operation) => (operation.tag = 0)],
])("it finds a wrong %s", async (method, sabotage) => {
  const intercept = (operation, execute) => {
    execute();
    if (operation.method === method) sabotage(operation);
  };
  const options = { only: only(new RegExp(`^${method}(: empty| describes| yields)`)) };
  expect(await failedCases({ intercept }, options, newerSolo)).toHaveLength(2);
});

test("it finds a backend that ignores strides", async () => {
  const intercept = (operation, execute) => {
    for (const view of viewsOf(operation)) if (view.layout?.strides[0] === 2) delete view.layout;
    execute();
  };
  expect(await failedCases({ intercept }, { only: only(/^gather: strided/) })).toHaveLength(2);
});

test("what a backend says it refuses, it must refuse", async () => {
  const refuses = ({ op, dtype, strided, method }) =>
    op === "bxor" || dtype === "int16" || !!strided || method.endsWith("Object");
  const intercept = (operation, execute) => {
    const views = viewsOf(operation);
    const strided = views.some((view) => view.layout);
    if (refuses({ ...operation, dtype: views[0]?.dtype, strided })) throw unsupported();
    execute();
  };
  expect(await failedCases({ intercept }, { refuses })).toEqual([]);

  const [accepted] = await failedCases({}, { refuses, only: only(/^reduce: every dtype/) });
  expect(accepted.faults[0]).toMatch(/bxor.* is 'success', not 'ERR_DIST_UNSUPPORTED'/);
  await expect(failedCases({ intercept })).rejects.toThrow(/could not finish.*not on this backend/);
});
