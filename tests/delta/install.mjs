// Installs Spark and Delta ahead of the tests, which would otherwise wait for that.
import { installDelta } from "./support/install.mjs";

installDelta();
