// Rewrites the generated source. It needs no build, since the build needs it.
import { checkGenerated } from "./generated.js";
import { Repository } from "./repository.js";

checkGenerated(new Repository(), { write: true });
