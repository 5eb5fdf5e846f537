// Rewrites the reports of the packages' public API from the build.
import { checkApi } from "./api.js";
import { Repository } from "./repository.js";

checkApi(new Repository(), { write: true });
