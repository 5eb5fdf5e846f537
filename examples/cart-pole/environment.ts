// The cart-pole task of Barto, Sutton and Anderson (1983), with the limits of Gymnasium's CartPole-v1.
const GRAVITY = 9.8;
const CART_MASS = 1;
const POLE_MASS = 0.1;
const MASS = CART_MASS + POLE_MASS;
const HALF_LENGTH = 0.5;
const FORCE = 10;
const STEP_SECONDS = 0.02;

const TRACK_END = 2.4;
const STEEPEST_ANGLE = (12 * Math.PI) / 180;
export const LONGEST_EPISODE = 500;

export type State = readonly [x: number, velocity: number, angle: number, spin: number];

export function start(random: () => number): State {
  const nearZero = (): number => 0.1 * random() - 0.05;
  return [nearZero(), nearZero(), nearZero(), nearZero()];
}

export function push([x, velocity, angle, spin]: State, toTheRight: boolean): State {
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  const thrust = ((toTheRight ? FORCE : -FORCE) + POLE_MASS * HALF_LENGTH * spin ** 2 * sin) / MASS;
  const turning =
    (GRAVITY * sin - cos * thrust) / (HALF_LENGTH * (4 / 3 - (POLE_MASS * cos ** 2) / MASS));
  const acceleration = thrust - (POLE_MASS * HALF_LENGTH * turning * cos) / MASS;
  return [
    x + STEP_SECONDS * velocity,
    velocity + STEP_SECONDS * acceleration,
    angle + STEP_SECONDS * spin,
    spin + STEP_SECONDS * turning,
  ];
}

export const hasFallen = ([x, , angle]: State): boolean =>
  Math.abs(x) > TRACK_END || Math.abs(angle) > STEEPEST_ANGLE;
