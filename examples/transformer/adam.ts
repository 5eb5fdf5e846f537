// Adam, a parameter at a time. `tf.train.adam` frees its temporaries only when the whole step is
// done, and they add up to more than ten copies of the model.
import * as tf from "@tensorflow/tfjs";

const [BETA_1, BETA_2, EPSILON] = [0.9, 0.999, 1e-7];

interface NamedTensor {
  name: string;
  tensor: tf.Tensor;
}

export class Adam extends tf.Optimizer {
  static className = "Adam";
  readonly #learningRate: number;
  /** Each variable's two moments, under TensorFlow.js's names: `variable/m` and `variable/v`. */
  #moments = new Map<string, tf.Variable>();

  constructor(learningRate: number) {
    super();
    this.#learningRate = learningRate;
  }

  applyGradients(gradients: tf.NamedTensorMap | NamedTensor[]): void {
    const named = Array.isArray(gradients)
      ? gradients
      : Object.entries(gradients).map(([name, tensor]) => ({ name, tensor }));
    this.incrementIterations();
    const [bias1, bias2] = [BETA_1, BETA_2].map((beta) => 1 - beta ** this.iterations);
    for (const { name, tensor } of named) {
      const weight = tf.engine().registeredVariables[name];
      const variables = [weight, this.#moment(weight, "m"), this.#moment(weight, "v")];
      const [w, m, v] = variables.map((variable) => variable.dataSync().slice());
      tensor.dataSync().forEach((gradient, i) => {
        m[i] = BETA_1 * m[i] + (1 - BETA_1) * gradient;
        v[i] = BETA_2 * v[i] + (1 - BETA_2) * gradient * gradient;
        w[i] -= (this.#learningRate * m[i]) / bias1 / (Math.sqrt(v[i] / bias2) + EPSILON);
      });
      tf.tidy(() => {
        [w, m, v].forEach((values, i) => variables[i].assign(tf.tensor(values, weight.shape)));
      });
    }
  }

  getConfig(): tf.serialization.ConfigDict {
    return { learningRate: this.#learningRate };
  }

  override async getWeights(): Promise<NamedTensor[]> {
    const moments = [...this.#moments].map(([name, tensor]) => ({ name, tensor }));
    return [await this.saveIterations(), ...moments];
  }

  override async setWeights(weights: NamedTensor[]): Promise<void> {
    const moments = await this.extractIterations(weights);
    this.#moments = new Map(moments.map(({ name, tensor }) => [name, tensor.variable(false)]));
  }

  #moment({ name, shape }: tf.Variable, slot: "m" | "v"): tf.Variable {
    const key = `${name}/${slot}`;
    const moment = this.#moments.get(key) ?? tf.tidy(() => tf.zeros(shape).variable(false));
    this.#moments.set(key, moment);
    return moment;
  }
}
