/** The typed array for each dtype. One for a 16-bit float holds its bits. */
const arrays = {
  float32: Float32Array,
  float64: Float64Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  int8: Int8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
};

// These follow latebind_status, latebind_dtype, latebind_tensor and
// latebind_model in the model's C header.
const statuses = /** @type {const} */ ([
  "OK", "INVALID_ARGUMENT", "OUT_OF_MEMORY", "UNSUPPORTED_CPU", "NOT_FOUND", "FROZEN", "BUSY",
]);
const dtypes = Object.keys(arrays);
const DTYPE_AT = 4, RANK_AT = 8, SHAPE_AT = 16, MAX_RANK = 16;
const TENSOR_BYTES = SHAPE_AT + 8 * MAX_RANK, STATE_BYTES_AT = 16;
const MAX_BYTES = 2 ** 31 - 1, ALIGNMENT = 64;

/**
 * @typedef {keyof typeof arrays} DType
 * @typedef {{name: string, dtype: DType, dims: readonly (number | string)[]}} Info
 * @typedef {{name: string, inputs: readonly Info[], outputs: readonly Info[]}} EntryInfo
 * @typedef {typeof description.entries[number]} Entry
 * @typedef {typeof description.variables[number]} Variable
 * @typedef {{address: number, dtype: DType, shape: readonly number[]}} Placed
 */
/**
 * A dense row-major tensor.
 * @template {DType} [D=DType]
 * @typedef {{data: (typeof arrays)[D]["prototype"], shape: readonly number[]}} Tensor
 */
/**
 * An array can stand alone if its length tells its shape.
 * @template {DType} [D=DType]
 * @typedef {Tensor<D> | Tensor<D>["data"]} Input
 */
/**
 * @template {Entry["name"]} Name
 * @typedef {{[T in Extract<Entry, {name: Name}>["inputs"][number] as T["name"]]:
 *            Input<T["dtype"]>}} Inputs
 */
/**
 * @template {Entry["name"]} Name
 * @typedef {{[T in Extract<Entry, {name: Name}>["outputs"][number] as T["name"]]:
 *            Tensor<T["dtype"]>}} Outputs
 */

/** A call that throws this leaves the model usable and its variables unchanged. */
export class ModelError extends Error {
  name = "ModelError";

  /** @param {typeof statuses[number]} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} message */
const invalid = (message) => new ModelError("INVALID_ARGUMENT", message);

/** @param {readonly number[]} shape */
const count = (shape) => (shape.includes(0) ? 0 : shape.reduce((x, y) => x * y, 1));

/** Returns the shape that `length` elements have, if just one can fit. */
function inferShape(/** @type {Info} */ info, /** @type {number} */ length) {
  const known = info.dims.flatMap((dim) => (typeof dim === "number" ? [dim] : []));
  const size = length / count(known), unknown = info.dims.length - known.length;
  if (unknown === 0 ? length !== count(known) : unknown > 1 || !Number.isInteger(size))
    return undefined;
  return info.dims.map((dim) => (typeof dim === "number" ? dim : size));
}

/**
 * Checks what the compiled code cannot, since it sees only an address.
 * @param {string} role @param {Info} info @param {Input} value @returns {Tensor}
 */
function toTensor(role, info, value) {
  const label = `${role} '${info.name}'`, type = arrays[info.dtype].name;
  const { data, shape } = ArrayBuffer.isView(value) ? { data: value, shape: null } : (value ?? {});
  // Unlike `instanceof`, this accepts an array from another frame.
  if (data?.[Symbol.toStringTag] !== type)
    throw invalid(`${label} must be a ${type}, or {data, shape} with one`);
  const sizes = shape ?? inferShape(info, data.length);
  if (!sizes)
    throw invalid(`${label} has ${data.length} elements, which do not give one shape ` +
                  `[${info.dims.join(", ")}]; pass {data, shape} if there are several`);
  if (!Array.isArray(sizes) || sizes.length > MAX_RANK ||
      !Array.from(sizes).every((size) => Number.isSafeInteger(size) && size >= 0))
    throw invalid(`the shape of ${label} must be an array of up to ${MAX_RANK} sizes`);
  if (count(sizes) !== data.length)
    throw invalid(`${label} has shape [${sizes.join(", ")}], but ${data.length} elements`);
  if (info.dtype === "bool" && /** @type {Uint8Array} */ (data).some((flag) => flag > 1))
    throw invalid(`${label} is bool, so its elements must be 0 or 1`);
  return { data, shape: sizes };
}

/**
 * The memory that one call borrows from the module. No view of it is kept,
 * because a view becomes empty when the memory grows.
 */
class Frame {
  /** @type {number[]} */
  #blocks = [];
  #exports;

  /** @param {Record<string, any>} exports */
  constructor(exports) {
    this.#exports = exports;
  }

  /** @returns {ArrayBuffer} */
  get buffer() {
    return this.#exports.memory.buffer;
  }

  release() {
    for (const address of this.#blocks) this.#exports.free(address);
  }

  /** @param {number} bytes */
  allocate(bytes) {
    const rounded = (Math.floor(bytes / ALIGNMENT) + 1) * ALIGNMENT;
    const address = rounded > MAX_BYTES ? 0 : this.#exports.aligned_alloc(ALIGNMENT, rounded);
    if (!address)
      throw new ModelError("OUT_OF_MEMORY", `out of memory: cannot allocate ${bytes} bytes`);
    this.#blocks.push(address);
    return address >>> 0;
  }

  /** @param {ArrayBufferView} data */
  putBytes({ buffer, byteOffset, byteLength }) {
    const address = this.allocate(byteLength);
    new Uint8Array(this.buffer, address).set(new Uint8Array(buffer, byteOffset, byteLength));
    return address;
  }

  /** @param {string} text */
  putText(text) {
    // C would end the text at a null character, and so read another name.
    return this.putBytes(new TextEncoder().encode(`${text}`.replaceAll("\0", "\\0") + "\0"));
  }

  /** @param {number} address */
  getText(address) {
    const bytes = new Uint8Array(this.buffer, address >>> 0);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  /** @param {number} address */
  getWord(address) {
    return new DataView(this.buffer).getUint32(address >>> 0, true);
  }

  /** @param {string} role @param {Info} info @param {Input} value @returns {Placed} */
  place(role, info, value) {
    const { data, shape } = toTensor(role, info, value);
    return { address: this.putBytes(data), dtype: info.dtype, shape };
  }

  /** @param {DType} dtype @param {readonly number[]} shape @returns {Placed} */
  placeEmpty(dtype, shape) {
    return { address: this.allocate(count(shape) * arrays[dtype].BYTES_PER_ELEMENT), dtype, shape };
  }

  /** @param {Placed} placed @returns {Tensor} */
  copyOut({ address, dtype, shape }) {
    const end = address + count(shape) * arrays[dtype].BYTES_PER_ELEMENT;
    return { data: new arrays[dtype](this.buffer.slice(address, end)), shape: [...shape] };
  }

  /**
   * Returns the address of an array of latebind_tensor.
   * @param {Placed[]} tensors
   */
  putTensors(tensors) {
    const first = this.allocate(tensors.length * TENSOR_BYTES);
    tensors.forEach(({ address, dtype, shape }, index) => {
      const view = new DataView(this.buffer, first + index * TENSOR_BYTES);
      view.setUint32(0, address, true);
      view.setInt32(DTYPE_AT, dtypes.indexOf(dtype), true);
      view.setInt32(RANK_AT, shape.length, true);
      shape.forEach((size, axis) => view.setBigInt64(SHAPE_AT + 8 * axis, BigInt(size), true));
    });
    return first;
  }

  /** @param {number} first @param {readonly Info[]} infos @returns {Placed[]} */
  getTensors(first, infos) {
    return infos.map(({ dtype, dims }, index) => {
      const view = new DataView(this.buffer, first + index * TENSOR_BYTES);
      const shape = dims.map((_, axis) => Number(view.getBigInt64(SHAPE_AT + 8 * axis, true)));
      return { address: view.getUint32(0, true), dtype, shape };
    });
  }
}

/** One instance of the model, with its own variables and memory. `load` makes it. */
export class Model {
  #exports;
  #handle = 0;

  /** @param {WebAssembly.Instance} instance */
  constructor(instance) {
    this.#exports = /** @type {Record<string, any>} */ (instance.exports);
    if (!this.#find("create")) throw invalid(`this is not the code of ${description.file}`);
    this.#exports._initialize();
    this.#handle = this.#inFrame((frame) => {
      const handle = frame.allocate(4);
      this.#check(frame, this.#find("create")(handle, 0));
      return frame.getWord(handle);
    });
  }

  /**
   * Calls an entry. The outputs are copies, which later calls do not change.
   * @template {Entry["name"]} Name
   * @param {Name} name @param {Inputs<Name>} inputs @returns {Outputs<Name>}
   */
  run(name, inputs) {
    const entries = /** @type {readonly EntryInfo[]} */ (description.entries);
    const entry = entries.find((each) => each.name === name);
    if (!entry) throw new ModelError("NOT_FOUND", `the model has no entry '${name}'`);
    const given = new Map(ArrayBuffer.isView(inputs) ? [] : Object.entries(inputs ?? {}));
    const names = entry.inputs.map((info) => info.name);
    if (given.size !== names.length || !names.every((each) => given.has(each)))
      throw invalid(`'${name}' takes an object with the inputs {${names.join(", ")}}, ` +
                    `but was given {${[...given.keys()].join(", ")}}`);

    return this.#inFrame((frame) => {
      const text = frame.putText(name);
      const sources = frame.putTensors(
        entry.inputs.map((info) => frame.place("input", info, given.get(info.name))));
      const shapes = frame.allocate(entry.outputs.length * TENSOR_BYTES);
      this.#call(frame, "infer_shapes", text, sources, shapes);
      // The model lends the memory of an output whose shape depends on the data.
      const results = frame.putTensors(frame.getTensors(shapes, entry.outputs).map(
        ({ dtype, shape }, index) =>
          frame.placeEmpty(dtype, entry.outputs[index].dims.includes("?") ? [0] : shape)));
      this.#call(frame, "invoke", text, sources, results);
      return /** @type {Outputs<Name>} */ (Object.fromEntries(
        frame.getTensors(results, entry.outputs).map(
          (placed, index) => [entry.outputs[index].name, frame.copyOut(placed)])));
    });
  }

  /**
   * @template {Variable["name"]} Name
   * @param {Name} name @returns {Tensor<Extract<Variable, {name: Name}>["dtype"]>}
   */
  getVariable(name) {
    return this.#inFrame((frame) => {
      const { dtype, dims } = this.#findVariable(frame, name);
      const value = frame.placeEmpty(dtype, dims.map(Number));
      this.#call(frame, "get_variable", frame.putText(name), frame.putTensors([value]));
      return /** @type {any} */ (frame.copyOut(value));
    });
  }

  /**
   * @template {Variable["name"]} Name
   * @param {Name} name @param {Input<Extract<Variable, {name: Name}>["dtype"]>} value
   */
  setVariable(name, value) {
    this.#inFrame((frame) => {
      const placed = frame.place("variable", this.#findVariable(frame, name), value);
      this.#call(frame, "set_variable", frame.putText(name), frame.putTensors([placed]));
    });
  }

  /** Gives every variable its initial value again, weights and state alike. */
  resetVariables() {
    this.#inFrame((frame) => this.#call(frame, "reset_variables"));
  }

  /** Does so only for the state: the variables that an entry assigns. */
  resetState() {
    const reset = this.#exports[description.resetState];
    this.#inFrame((frame) => this.#check(frame, reset(this.#handle)));
  }

  /** Returns every variable, in the form that all targets share. */
  saveState() {
    return this.#inFrame((frame) => {
      const bytes = frame.getWord(this.#find("describe")() + STATE_BYTES_AT);
      const address = frame.allocate(bytes);
      this.#call(frame, "save_state", address, bytes);
      return new Uint8Array(frame.buffer.slice(address, address + bytes));
    });
  }

  /** @param {Uint8Array} state */
  restoreState(state) {
    if (!ArrayBuffer.isView(state)) throw invalid("a saved state must be a Uint8Array");
    this.#inFrame((frame) =>
      this.#call(frame, "restore_state", frame.putBytes(state), state.byteLength));
  }

  /** @template T @param {(frame: Frame) => T} work */
  #inFrame(work) {
    const frame = new Frame(this.#exports);
    try {
      return work(frame);
    } finally {
      frame.release();
    }
  }

  /** @param {string} name */
  #find(name) {
    return this.#exports[`${description.prefix}_${name}`];
  }

  /** @param {Frame} frame @param {string} name @param {number[]} rest */
  #call(frame, name, ...rest) {
    this.#check(frame, this.#find(name)(this.#handle, ...rest));
  }

  /** @param {Frame} frame @param {number} status */
  #check(frame, status) {
    if (status)
      throw new ModelError(statuses[status], frame.getText(this.#find("last_error")(this.#handle)));
  }

  /** @param {Frame} frame @param {string} name */
  #findVariable(frame, name) {
    const variables = /** @type {readonly Info[]} */ (description.variables);
    const info = variables.find((each) => each.name === name);
    // The compiled code knows whether it is frozen or does not exist.
    if (!info)
      this.#call(frame, "get_variable", frame.putText(name),
                 frame.putTensors([frame.placeEmpty("uint8", [0])]));
    return /** @type {Info} */ (info);
  }
}

/** @param {URL} url @returns {Promise<BufferSource>} */
async function read(url) {
  // A variable hides this import from bundlers, since only Node reaches it.
  const files = "node:fs/promises";
  if (url.protocol === "file:" && "process" in globalThis) return (await import(files)).readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new ModelError("NOT_FOUND", `cannot fetch ${url}: ${response.status}`);
  return response.arrayBuffer();
}

/**
 * Returns a new instance of the model.
 * @param {URL | string | BufferSource | WebAssembly.Module} [source] The .wasm
 *   file, or its URL relative to this module. The default is the one beside it.
 */
export async function load(source = encodeURIComponent(description.file)) {
  if (typeof source === "string" || source instanceof URL)
    source = await read(new URL(source, import.meta.url));
  const code = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source);
  // The C library's formatting refers to files, but a model never reaches that.
  const unreachable = () => { throw new Error("the model made a system call"); };
  const system = new Proxy({}, { get: () => unreachable });
  return new Model(await WebAssembly.instantiate(code, { wasi_snapshot_preview1: system }));
}
