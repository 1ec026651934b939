// Calls the models that es-module.test compiles.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as names from "./3%20nets%23%3F.mjs";
import { description, load, ModelError } from "./model.mjs";
import * as small from "./small.mjs";

const floats = (...values) => Float32Array.from(values);
const ints = (...values) => Int32Array.from(values);
const refused = (call, status, message) =>
  assert.throws(call, { name: "ModelError", status, message });
const countCalls = (model) => model.getVariable("calls").data[0];

test("dynamic dims come from a shape or a length", async () => {
  const model = await load();
  const x = floats(0, 1, 2, 3, 4, 5, 6).subarray(1);
  const y = { data: floats(1, 1, 1, 2, 2, 2), shape: [2, 3] };
  assert.deepEqual(model.run("combine", { y, x }), {
    sum: { data: floats(2, 3, 4, 6, 7, 8), shape: [2, 3] },
    difference: { data: floats(0, 1, 2, 2, 3, 4), shape: [2, 3] },
  });
  assert.deepEqual(model.run("combine", { x: floats(), y: floats() }).sum.shape, [0, 3]);
});

test("an output whose shape depends on the data outlives later calls", async () => {
  const model = await load();
  const results = [3, 0, 1].map((n) => model.run("prepend", { x: ints(7), count: ints(n) }).values);
  assert.deepEqual(results, [
    { data: ints(0, 1, 2, 7), shape: [4] },
    { data: ints(7), shape: [1] },
    { data: ints(0, 7), shape: [2] },
  ]);
});

test("bad input is an exception", async () => {
  const model = await load(), y = floats(1, 2, 3);
  for (const [x, message] of [
    [[1, 2, 3], /^input 'x' must be a Float32Array/],
    [ints(1, 2, 3), /^input 'x' must be a Float32Array/],
    [null, /^input 'x' must be a Float32Array/],
    [floats(1, 2), /^input 'x' has 2 elements, which do not give one shape \[batch, 3\]/],
    [{ data: y, shape: [2, 3] }, /^input 'x' has shape \[2, 3\], but 3 elements/],
    [{ data: y, shape: [-1, -3] }, /^the shape of input 'x' must be/],
    [{ data: y, shape: [1.5, 2] }, /^the shape of input 'x' must be/],
    [{ data: y, shape: [3, ...Array(16).fill(1)] }, /^the shape of input 'x' must be/],
    [{ data: y, shape: [3] }, /^input 'x' has shape \[3\], but must be \[batch, 3\] \(see .*mlir/],
    [floats(), /^input 'y' has shape \[1, 3\], but must be \[batch, 3\], where batch is 0/],
  ])
    refused(() => model.run("combine", { x, y }), "INVALID_ARGUMENT", message);
  for (const inputs of [undefined, y, { y }, { x: y, y, z: y }])
    refused(() => model.run("combine", inputs), "INVALID_ARGUMENT", /the inputs \{x, y\}/);
  refused(() => model.run("toString", {}), "NOT_FOUND", "the model has no entry 'toString'");
  assert.throws(() => model.run("combine", {}), ModelError);
  assert.deepEqual(model.run("combine", { x: y, y }).sum.data, floats(2, 4, 6));
});

test("each instance has its own state, which a failed call leaves alone", async () => {
  const model = await load(), other = await load();
  model.setVariable("table", floats(5, 6, 7, 8));
  assert.deepEqual(model.run("look_up", { indices: ints(3, 0) }).values.data, floats(8, 5));
  refused(() => model.run("look_up", { indices: ints(4) }), "INVALID_ARGUMENT", /4/);
  assert.deepEqual([countCalls(model), countCalls(other)], [101n, 100n]);

  const initial = other.getVariable("table"), state = model.saveState();
  other.restoreState(state);
  assert.equal(countCalls(other), 101n);
  refused(() => other.restoreState(state.subarray(1)), "INVALID_ARGUMENT", /bytes/);
  other.resetState();
  assert.equal(countCalls(other), 100n);
  assert.deepEqual(other.getVariable("table"), { data: floats(5, 6, 7, 8), shape: [4] });
  other.resetVariables();
  assert.deepEqual(other.getVariable("table"), initial);

  refused(() => model.setVariable("table", floats(1)), "INVALID_ARGUMENT", /variable 'table'/);
  refused(() => model.getVariable("table\0"), "NOT_FOUND", /no variable 'table\\0'/);
  refused(() => model.setVariable("other", floats(1)), "NOT_FOUND", /no variable 'other'/);
});

test("memory grows, is used again, and can run out", async (context) => {
  const instantiate = context.mock.method(WebAssembly, "instantiate");
  const model = await load();
  const { memory } = (await instantiate.mock.calls[0].result).exports;
  const count = (size) => Float32Array.from({ length: size }, (_, index) => index);
  const outer = (size) => model.run("outer", { a: count(size), b: count(size) }).product.data;

  const first = memory.buffer.byteLength;
  assert.equal(outer(2000).at(-1), 1999 ** 2);
  const grown = memory.buffer.byteLength;
  assert.ok(grown > first + 15e6);
  assert.equal(outer(2000).at(-2), 1999 * 1998);
  assert.ok(memory.buffer.byteLength < grown + 1e6);

  // The size of this result is 0 in 32 bits.
  assert.throws(() => outer(1 << 15), ModelError);
  assert.throws(() => model.run("prepend", { x: ints(), count: ints(1 << 30) }), ModelError);
  // This takes all but 64 MB of the address space, so that later addresses have their top bit set.
  memory.grow((2 ** 32 - 2 ** 26 - memory.buffer.byteLength) / 2 ** 16);
  refused(() => outer(5000), "OUT_OF_MEMORY", /cannot allocate 100000000 bytes/);
  assert.equal(outer(2500).at(-1), 2499 ** 2);
});

test("the code may come from anywhere, but must be this model's", async () => {
  const bytes = readFileSync(description.file);
  for (const source of [bytes, await WebAssembly.compile(bytes), "./model.wasm"])
    assert.equal(countCalls(await load(source)), 100n);
  await assert.rejects(load("small.wasm"), /this is not the code of model.wasm/);
});

test("names stay text", async () => {
  const model = await names.load(), odd = '*/ "`${x}`\n</script>\\';
  const flags = Uint8Array.of(1), large = BigUint64Array.of(2n ** 64n - 1n);
  assert.deepEqual(Object.entries(model.run("then", { ["__proto__"]: flags, [odd]: large })), [
    ["输出", { data: flags, shape: [1] }],
    ["__proto__", { data: large, shape: [1] }],
  ]);
  const two = { ["__proto__"]: Uint8Array.of(2), [odd]: large };
  refused(() => model.run("then", two), "INVALID_ARGUMENT", /must be 0 or 1/);
  model.resetState();
  assert.deepEqual(model.run("reset_state", {}).y.data, floats(1, 1));
  refused(() => model.getVariable("frozen"), "FROZEN", /--keep-variables/);
});

test("a small model still gives a status", async () => {
  const model = await small.load(), x = { data: Uint16Array.of(1, 2), shape: [2, 1] };
  assert.deepEqual(model.run("copy", { x }).y, x);
  refused(() => model.run("copy", { x: x.data }), "INVALID_ARGUMENT", /pass \{data, shape\}/);
  refused(() => model.run("copy", { x: { ...x, shape: [2] } }), "INVALID_ARGUMENT", /./);
});
