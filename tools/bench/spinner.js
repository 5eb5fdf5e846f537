// One process of the crowd. It spins until its parent is gone or its time is up.
const [parent, lifetimeMs] = process.argv.slice(2).map(Number);
console.log("spinning");
while (process.ppid === parent && performance.now() < lifetimeMs);
