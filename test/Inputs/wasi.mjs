// Runs a WASI program in the current directory: node wasi.mjs PROGRAM [ARGUMENT...]

import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": "." }, returnOnExit: true });
try {
  const imports = { wasi_snapshot_preview1: wasi.wasiImport };
  const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), imports);
  process.exitCode = wasi.start(instance);
} catch (error) {
  // A trap must not pass for a refusal, which exits with 1.
  console.error(error);
  process.exitCode = 66;
}
