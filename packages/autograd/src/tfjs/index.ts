// `@rankwise/autograd/tfjs`: differentiable collectives and parallel training for TensorFlow.js.
export { differentiable } from "./differentiable.js";
export type { Differentiable } from "./differentiable.js";
export { patchWasmBackend } from "./wasm.js";
