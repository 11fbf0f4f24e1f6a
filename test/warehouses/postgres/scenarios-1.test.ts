import { scenarioSuite } from "../../scenarios/index.js";
import { postgres } from "./warehouse.js";

scenarioSuite(postgres, 0);
