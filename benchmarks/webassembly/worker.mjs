// Holds one model, and times it on request: node worker.mjs MODEL.mjs FOLDER SHAPES
//
// It takes the inputs from FOLDER, leaves the outputs there, and writes a line of JSON. Then it
// reads counts of calls, and answers each with the seconds that one took.

import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// V8 first compiles a function quickly, and compiles it well once it has run for a while.
const WARM_UP_SECONDS = 2;
const ARRAYS = { float32: Float32Array, int32: Int32Array, int64: BigInt64Array };

const [path, folder, shapes] = process.argv.slice(2);
const { description, load } = await import(pathToFileURL(path));
const [entry] = description.entries;
const inputs = {};
Object.entries(JSON.parse(shapes)).forEach(([name, shape], index) => {
  const info = entry.inputs.find((each) => each.name === name) ?? entry.inputs[index];
  const bytes = Uint8Array.from(readFileSync(`${folder}/input${index}`));
  inputs[info.name] = { data: new ARRAYS[info.dtype](bytes.buffer), shape };
});

const now = () => performance.now() / 1e3;
const start = now();
const model = await load();
const call = () => model.run(entry.name, inputs);
call();
const firstResult = now() - start;

function timeCalls(count) {
  const begin = now();
  for (let done = 0; done < count; ++done) call();
  return (now() - begin) / count;
}

for (const end = now() + WARM_UP_SECONDS; now() < end; ) call();
const outputs = call();
entry.outputs.forEach(({ name }, index) =>
  writeFileSync(`${folder}/output${index}`, outputs[name].data));
console.log(JSON.stringify({ first_result: firstResult, estimate: timeCalls(1) }));

for await (const count of createInterface({ input: process.stdin })) {
  // This brings the weights back into the caches.
  call();
  console.log(timeCalls(Number(count)));
}
