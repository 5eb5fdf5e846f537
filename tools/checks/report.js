// Runs checks one after another and prints what each found.

/** Each check gives a list of problems. One that cannot run has failed. Tells whether all passed. */
export function runChecks(checks, ...args) {
  const outcomes = Object.entries(checks).map(([name, check]) => {
    let problems;
    try {
      problems = check(...args);
    } catch (error) {
      problems = [error.message];
    }
    console.log(`${problems.length === 0 ? "ok    " : "FAILED"}  ${name}`);
    for (const problem of problems) console.log(problem.replaceAll(/^/gm, "        "));
    return problems.length === 0;
  });
  return outcomes.every(Boolean);
}
