// The least framework that can take second derivatives in float64, behind the adapter interface.
import { Collectives } from "@rankwise/autograd";

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

const tensor = (values, shape) => ({ values: Float64Array.from(values), shape });
const filled = (value, shape) => tensor(Array(sizeOf(shape)).fill(value), shape);

/** The steps recorded for the gradients being taken, or `null`. */
let tape = null;
const record = (step) => void tape?.push(step);

function elementwise(a, b, compute, backward) {
  if (typeof b === "number") b = filled(b, a.shape);
  const y = tensor(
    a.values.map((value, i) => compute(value, b.values[i])),
    a.shape,
  );
  if (backward) record({ inputs: [a, b], outputs: [y], backward: ([dy]) => backward(dy, b) });
  return y;
}

const add = (a, b) =>
  elementwise(
    a,
    b,
    (p, q) => p + q,
    (dy) => [dy, dy],
  );
const multiply = (a, b) =>
  elementwise(
    a,
    b,
    (p, q) => p * q,
    (dy, other) => [multiply(dy, other), multiply(dy, a)],
  );
// The rules divide only by constants.
const divide = (a, b) =>
  elementwise(
    a,
    b,
    (p, q) => p / q,
    (dy, other) => [divide(dy, other)],
  );

function sum(x) {
  const y = tensor([x.values.reduce((a, b) => a + b, 0)], []);
  record({ inputs: [x], outputs: [y], backward: ([dy]) => [spread(dy, x.shape)] });
  return y;
}

function spread(x, shape) {
  const y = filled(x.values[0], shape);
  record({ inputs: [x], outputs: [y], backward: ([dy]) => [sum(dy)] });
  return y;
}

function constant(f) {
  const outer = tape;
  tape = null;
  try {
    return f();
  } finally {
    tape = outer;
  }
}

function grads(f, xs) {
  const [steps, loss] = constant(() => [(tape = []), f(...xs)]);
  tape?.push(...steps);
  const gradients = new Map([[loss, filled(1, [])]]);
  const gradientOf = (x) => gradients.get(x) ?? filled(0, x.shape);
  for (const { inputs, outputs, saved = [], backward } of steps.toReversed()) {
    backward(outputs.map(gradientOf), saved).forEach((dx, i) => {
      gradients.set(inputs[i], add(gradientOf(inputs[i]), dx));
    });
  }
  return xs.map(gradientOf);
}

const ON_HOST = { upload: (values) => values, download: (elements) => elements };

/** What the suite needs of a framework. `device` moves a Float64Array to a device and back, blocking. */
export function float64Framework({ upload, download } = ON_HOST) {
  const adapter = {
    shape: (x) => x.shape,
    read: (x) => upload(x.values.slice()),
    allocate: (length) => upload(new Float64Array(length)),
    create: (elements, shape) => tensor(download(elements), shape),
    equal: (a, b) => elementwise(a, b, (p, q) => Number(p === q)),
    record,
    multiply,
    divide,
    constant,
  };
  return {
    tolerance: { value: 1e-12, first: 1e-7, second: 1e-5 },
    collectives: (group) => new Collectives(adapter, group),
    values: (x) => [...x.values],
    grads: (_, f, xs) => grads(f, xs),
    scope: (f) => f(),
    tensor,
    add,
    multiply,
    sum,
  };
}
