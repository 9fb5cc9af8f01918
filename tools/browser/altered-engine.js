// An outside engine for the tests: `floodmark engine` under a rule set, with one fault that no switch has.
// Usage: node altered-engine.js FLOODMARK RULES

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [floodmark, rules] = process.argv.slice(2);
const engine = spawn(floodmark, ["engine", "--build", rules], { stdio: ["inherit", "pipe", "inherit"] });
for await (const line of createInterface(engine.stdout)) {
  const observation = JSON.parse(line);
  // A step that hits an object ends 0.3 m too high.
  if (observation.obs === "moved" && observation.hit?.length > 0) observation.origin[2] += 0.3;
  console.log(JSON.stringify(observation));
}
